"""What each role hands to the next. The model reads these docstrings and descriptions as its tools."""

from typing import Annotated, Literal, Self

from pydantic import BaseModel, Field, StringConstraints, model_validator

Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
_FILES = (
    "Every file that you added, changed or deleted on purpose. Any other change is refused as a leftover."
)


class Plan(BaseModel):
    """Planner only. Ends your turn with a plan, a question for the reporter, or a refusal."""

    decision: Literal["fix", "ask", "decline"]
    cause: Text = Field(
        description="For `fix`: what goes wrong and where, naming files and functions. "
        "For `ask`: your question. For `decline`: your reason. The last two are posted on the issue."
    )
    approach: str = Field(default="", description="The change to make, and what must keep working.")
    criteria: list[str] = Field(
        default=[], description="Observable behaviour that will hold once the issue is fixed."
    )
    notes: str = Field(
        default="",
        description="What you learned that saves the others a search: paths with line numbers, "
        "where the tests belong, fixtures to use, the reproduction that you ran.",
    )

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if self.decision == "fix" and not (self.approach and self.criteria):
            raise ValueError("a plan to fix needs an `approach` and at least one entry in `criteria`")
        return self


class Tests(BaseModel):
    """Tester only. The gate runs your tests on the unfixed code; if they fail as you say, your turn ends."""

    __test__ = False

    summary: Text = Field(description="What the tests check; or, if you could not reproduce, what you tried.")
    files: list[str] = Field(default=[], description=_FILES)
    expected_failure: str = Field(
        default="",
        description="A short piece of one line, copied from any one of the failures, that shows the issue's "
        "own symptom. Leave out what varies between runs, such as addresses and temporary paths.",
    )
    existing_tests: list[str] = Field(
        default=[], description="Ids of old tests that already fail for this issue."
    )
    reproduced: bool = Field(
        default=True, description="False if the problem does not show. That ends the run."
    )


class Change(BaseModel):
    """For a role that changes the fix. Ends your turn and sends the workspace to the gate."""

    summary: Text = Field(description="What you changed and why, and anything that you left unsolved.")
    files: list[str] = Field(description=_FILES)
    wrong_test: str = Field(
        default="",
        description="Only if one of the Tester's tests is itself wrong, or an old test asserts the bug: "
        "which test, and your evidence.",
    )


class Review(BaseModel):
    """Critic only. Ends your turn with your decision."""

    decision: Literal["approve", "block"]
    reason: Text = Field(
        description="For `block`, the defect and an input that shows it. A maintainer reads it."
    )
    reservation: str = Field(
        default="", description="For `approve`: what a maintainer should know. Usually empty."
    )


class Explanation(BaseModel):
    """Explainer only. Ends your turn with the words for the pull request."""

    title: Text = Field(
        description="In the project's style, under 70 characters, without the issue's number."
    )
    cause: Text = Field(description="What was wrong, in one to three sentences.")
    fix: Text = Field(description="What the change does, in one to three sentences.")
    caution: str = Field(default="", description="What deserves the reviewer's attention. Usually empty.")
    form: str = Field(default="", description="The project's pull request template filled in, if it has one.")
