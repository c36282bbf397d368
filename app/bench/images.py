"""Using SWE-bench's own image of a task: its Python and packages, with the tree under test at REPO."""

from sandbox.backends.interface import REPO
from sandbox.config import EnvironmentConfig, RepoConfig

TESTBED = "/testbed"
"""The image's own clone. Its history can hold the fix, so only set-up may see it."""
_CONDA = "/opt/miniconda3/envs/testbed"

_SETUP = [
    # An environment on top of the image's, in which the project's links can point elsewhere.
    f'{_CONDA}/bin/python -m venv --clear --without-pip --system-site-packages "$VIRTUAL_ENV"',
    f"""
    theirs=$({_CONDA}/bin/python -c 'import site; print(site.getsitepackages()[0])') &&
    ours=$(python -c 'import site; print(site.getsitepackages()[0])') && cd "$theirs" &&
    for link in $(grep -ls {TESTBED} *.pth *.egg-link __editable__*.py); do
        sed -E 's#(^|[^[:alnum:]]){TESTBED}#\\1{REPO}#g' "$link" > "$ours/$link"
    done
    """,
    # What the installation generated, such as compiled extensions.
    f"tar -C {TESTBED} --exclude=.git --exclude=__pycache__ -c . | tar -x --skip-old-files --no-same-owner",
]


def on_official_image(config: RepoConfig, instance_id: str) -> RepoConfig:
    name = instance_id.lower().replace("__", "_1776_")
    environment = EnvironmentConfig(
        image=f"swebench/sweb.eval.x86_64.{name}:latest",
        setup=_SETUP,
        before_tests=config.environment.before_tests,
    )
    return config.model_copy(update={"environment": environment})
