from fastapi import APIRouter, Response

from outsift.accounts.access import ADMIN
from outsift.base.fields import Id
from outsift.batches import model_file
from outsift.datasets.export import attachment
from outsift.sessions.models import Session
from outsift.sessions.series import history
from outsift.sessions.series.learning import Learned, require_a_model
from outsift.storage.db import find, reading

router = APIRouter(prefix="/sessions/{session_id}", dependencies=ADMIN)


class ModelResponse(Response):
    media_type = "application/octet-stream"


@router.get("/model", response_class=ModelResponse)
def download_model(session_id: Id) -> Response:
    """What a finished session has learned, for `outsift check` and `outsift.load`. It holds rows of the data."""
    with reading() as db:
        session = find(db, Session, session_id)
        require_a_model(session)
        lessons = Learned(db, session).lessons()
    return ModelResponse(model_file.write(lessons), headers=attachment(session.name, model_file.EXTENSION))


@router.get("/series")
def get_series(session_id: Id) -> history.Series:
    with reading() as db:
        return history.series(db, find(db, Session, session_id))
