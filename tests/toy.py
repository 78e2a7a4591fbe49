"""The toy experiment that the tests of the workflow's promises share."""

import json

from project import Project

TABLE = "results/tiny/tables/table3_all.tex"
MODEL = "data/tiny/models/bread/openers"
WEIGHTS = f"{MODEL}/openers.json"
SCORER = "workflow/sentorder/scoring/openers.py"
NOISY_SCORES = (
    "8 * (each[None] - each[:, None]) + np.random.default_rng(0).normal(size=[len(each)] * 2)"
)
# With PAUSE set, training makes that file and then waits for it to be deleted.
PAUSING = """
    if pause := os.getenv("PAUSE"):
        open(pause, "w").close()
        while os.path.exists(pause):
            time.sleep(0.05)
    places, counts ="""


def toy_repository(folder):
    """Return a repository in which the toy experiment has been run, and committed."""
    project = Project.toy(folder)
    # Noise makes the decoders differ, and NOISE stands for a GPU's rounding, which varies by run.
    project.edit(SCORER, "json.dumps(lateness)", "json.dumps(lateness | {'': os.getenv('NOISE')})")
    project.edit(SCORER, "8 * (each[None] - each[:, None])", NOISY_SCORES)
    project.edit(SCORER, "\n    places, counts =", PAUSING)
    project.edit(SCORER, "import json", "import json, os, time")
    project.run("git", "init")
    project.run("dvc", "remote", "add", "--default", "store", str(folder.parent / "remote"))
    project.commit()
    project.first_work = project.worked()
    project.first_output = project.output
    project.repro_output = project.run("dvc", "repro")
    project.commit()
    return project


def tau(project):
    metrics = json.loads(project.read("results/tiny/metrics.json"))
    return metrics["ordering"]["bread"]["openers"]["ensemble"]["shuffled"]["tau"]


def set_threshold(project, sentences):
    with project.params() as params:
        params["decode"]["exact_up_to"] = sentences


def set_smoothing(project, smoothing):
    with project.params() as params:
        params["experiments"]["tiny"]["train"]["openers"] = {"smoothing": smoothing}
