import subprocess

import pytest
from serving import demo_book, serving

# The description has types and no more, so many a request that fits it is rightly refused, for a date or an id.
LEFT_OUT = "positive_data_acceptance"


@pytest.mark.parametrize("method", ["GET", "POST"])
def test_generated_requests_get_answers_that_fit_the_description(store, method):
    with serving(store, *demo_book(store)) as api:
        options = f"--checks all --exclude-checks {LEFT_OUT} --include-method {method} --seed 9 --max-examples 5 --no-shrink --generation-database none"
        phases = "fuzzing" if store.server else "coverage,fuzzing"
        result = subprocess.run(
            [
                "schemathesis",
                "run",
                f"{api.listening['http']}/openapi.json",
                *options.split(),
                "--phases",
                phases,
                "-H",
                f"Authorization: Bearer {store.tokens['root']}",
            ],
            cwd=store.folder,
            capture_output=True,
            text=True,
            check=False,
        )
        assert result.returncode == 0, result.stdout[-20_000:]
        assert len({line.get("route") for line in api.log}) > 40
        api.get("/v1/me", user="root")
    store("verify")
