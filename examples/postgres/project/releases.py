"""A register of releases in PostgreSQL, which the PG* variables name."""

import subprocess

from packaging.version import Version


def sql(statement: str, **values: str) -> list[str]:
    """Runs a statement in which :'name' stands for a value, and gives its rows."""
    variables = [f"--set={name}={value}" for name, value in values.items()]
    done = subprocess.run(["psql", "-XqAt", "--set=ON_ERROR_STOP=1", *variables],
                          input=statement, stdout=subprocess.PIPE, text=True, check=True)
    return done.stdout.splitlines()


def publish(project: str, version: str) -> None:
    sql("INSERT INTO releases VALUES (:'project', :'version') ON CONFLICT DO NOTHING",
        project=project, version=str(Version(version)))


def versions(project: str) -> list[str]:
    """Oldest first."""
    rows = sql("SELECT version FROM releases WHERE project = :'project'", project=project)
    return sorted(rows, key=Version)
