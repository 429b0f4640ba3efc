from fastapi import APIRouter, Request, Response

from app.accounts.access import ADMIN, Admin
from app.datasets.models import Dataset, Status
from app.db import find, writing
from app.fields import Id
from app.samples import service
from app.samples.service import Sample
from app.web.templating import redirect, render

router = APIRouter(prefix="/samples/{sample}", dependencies=ADMIN)


@router.post("")
def add_sample(request: Request, sample: Sample) -> Response:
    return render(request, "samples/starting.html", sample=sample, dataset_id=service.add_dataset(sample))


@router.post("/{dataset_id}")
def start_sample(request: Request, admin: Admin, sample: Sample, dataset_id: Id) -> Response:
    """The page asks again until the import has ended."""
    with writing() as db:
        status = find(db, Dataset, dataset_id).status
        if status is Status.IMPORTING:
            return Response(status_code=204)
        if status is Status.FAILED:
            return redirect(request, f"/datasets/{dataset_id}")
        if sample is Sample.TABLE:
            return redirect(request, f"/sessions/{service.start_session(db, admin, dataset_id).id}")
        return redirect(request, f"/scans/{service.start_scan(db, dataset_id).id}")
