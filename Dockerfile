# Debian's SQLite can, rarely, corrupt a database that several processes write to: the WAL-reset fault, fixed in 3.51.3.
FROM mambaorg/micromamba:2 AS sqlite
RUN micromamba create --yes --prefix /tmp/sqlite --channel conda-forge "libsqlite=3.54.1=*_100"

FROM python:3.14-slim AS build
WORKDIR /source
COPY . .
RUN python -m venv /opt/outsift \
    && /opt/outsift/bin/pip install --no-cache-dir --only-binary :all: --constraint constraints.txt ".[onnx]"

FROM python:3.14-slim
RUN useradd --uid 10001 --create-home outsift && install -d -o outsift -m 700 /data
COPY --from=sqlite /tmp/sqlite/lib/libsqlite3.so.0 /opt/sqlite/
ENV LD_LIBRARY_PATH=/opt/sqlite
RUN python -c "import sqlite3; assert sqlite3.sqlite_version_info >= (3, 51, 3), sqlite3.sqlite_version"
COPY --from=build /opt/outsift /opt/outsift
ENV PATH=/opt/outsift/bin:$PATH OUTSIFT_DATA_DIR=/data
USER 10001
WORKDIR /data
VOLUME /data
EXPOSE 8000
HEALTHCHECK --interval=15s --timeout=10s --start-period=60s \
    CMD ["python", "-c", "import http.client as h; c = h.HTTPConnection('127.0.0.1', 8000); c.request('GET', '/healthz'); raise SystemExit(c.getresponse().status != 200)"]
ENTRYPOINT ["outsift"]
CMD ["serve", "--host", "0.0.0.0"]
