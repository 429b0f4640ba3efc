"""What a database must offer. A start that lacks it ends with one sentence."""

import sqlite3

import sqlalchemy as sa

from outsift.base.errors import Refused

OLDEST_SQLITE = (3, 35)

_ABOUT_POSTGRES = sa.text("""
    SELECT current_user, current_database(), current_setting('server_encoding'),
        to_regnamespace('dbos') IS NOT NULL OR has_database_privilege(current_database(), 'CREATE'),
        to_regclass('alembic_version') IS NOT NULL OR has_schema_privilege(current_schema(), 'CREATE')
""")


def check_sqlite() -> None:
    if sqlite3.sqlite_version_info < OLDEST_SQLITE:
        raise Refused(
            f"This Python has SQLite {sqlite3.sqlite_version}, and Outsift needs 3.35 or later: "
            "use a newer Python or system."
        )


def check_postgres(connection: sa.Connection) -> None:
    role, database, encoding, has_job_schema, has_tables = connection.execute(_ABOUT_POSTGRES).one()
    quote = connection.dialect.identifier_preparer.quote
    if encoding != "UTF8":
        raise Refused(
            f"The database “{database}” is in {encoding}, and Outsift needs UTF-8: "
            "create one with ENCODING 'UTF8' TEMPLATE template0."
        )
    if not has_job_schema:
        raise Refused(
            f"The role “{role}” may not create the schema for the job queue: have the database's owner run "
            f"GRANT CREATE ON DATABASE {quote(database)} TO {quote(role)}."
        )
    if not has_tables:
        raise Refused(
            f"The role “{role}” may not create tables in “{database}”: have the database's owner run "
            f"GRANT USAGE, CREATE ON SCHEMA public TO {quote(role)}."
        )
