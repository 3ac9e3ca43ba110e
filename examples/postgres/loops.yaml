# For config/loops.yaml. A relative path starts from the home.
repos:
  ./releases:
    image: agent-loops/postgres
    env: {PGHOST: localhost, PGDATABASE: postgres, PGDATA: /tmp/database}
    setup: |
      set -e
      test -d ~/venv || python3 -m venv ~/venv
      source ~/venv/bin/activate
      pip install --disable-pip-version-check -r requirements.txt
      initdb --auth=trust --no-sync
      pg_ctl start --wait --log=/tmp/database.log --options='-k /tmp -c fsync=off'
      psql --set=ON_ERROR_STOP=1 --file=schema.sql
    verify: python -m unittest discover -s tests
