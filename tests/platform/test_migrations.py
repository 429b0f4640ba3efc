from alembic import command

from outsift.storage.db import engine
from outsift.storage.schema import alembic_config


def test_the_migrations_give_exactly_the_models_tables(database):
    with engine().begin() as connection:
        command.check(alembic_config(connection))
