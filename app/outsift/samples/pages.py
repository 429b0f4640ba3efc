from fastapi import APIRouter, Request, Response

from outsift.accounts.access import ADMIN, Admin
from outsift.base.fields import Id
from outsift.datasets.models import Dataset, Status
from outsift.samples import service
from outsift.samples.service import Sample
from outsift.storage.db import find, writing
from outsift.web.templating import redirect, render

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
