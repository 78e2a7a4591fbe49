"""The toy experiment that the workflow's tests share. Its scorer is the example in the docs."""

import json

from project import Project

TABLE = "results/tiny/tables/table3_all.tex"
MODEL = "data/tiny/models/bread/openers"
WEIGHTS = f"{MODEL}/openers.json"
SCORER = "workflow/sentorder/scoring/openers.py"
NOISY_SCORES = (
    "8 * (each[None] - each[:, None]) + np.random.default_rng(0).normal(size=[len(each)] * 2)"
)
# If the variable PAUSE is set, training creates that file and waits until it is deleted.
PAUSE_SNIPPET = """
    if pause := os.getenv("PAUSE"):
        open(pause, "w").close()
        while os.path.exists(pause):
            time.sleep(0.05)
    places, counts ="""


def toy_repository(folder):
    """Return a repository in which the toy experiment has been run and committed."""
    project = Project.toy(folder)
    # The variable NOISE changes the weights, as a GPU's rounding errors do from run to run.
    project.edit(SCORER, "json.dumps(lateness)", "json.dumps(lateness | {'': os.getenv('NOISE')})")
    # Noisy scores make the decoders disagree.
    project.edit(SCORER, "8 * (each[None] - each[:, None])", NOISY_SCORES)
    project.edit(SCORER, "\n    places, counts =", PAUSE_SNIPPET)
    project.edit(SCORER, "import json", "import json, os, time")
    project.run("git", "init")
    project.run("dvc", "remote", "add", "--default", "store", str(folder.parent / "remote"))
    project.commit()
    project.first_rules = project.rules_run()
    project.first_output = project.output
    project.repro_output = project.run("dvc", "repro")
    project.commit()
    return project


def tau(project):
    """Return the toy experiment's Kendall tau on shuffled documents."""
    metrics = json.loads(project.read("results/tiny/metrics.json"))
    return metrics["ordering"]["bread"]["openers"]["ensemble"]["shuffled"]["tau"]


def set_exact_up_to(project, sentences):
    with project.params() as params:
        params["decode"]["exact_up_to"] = sentences


def set_smoothing(project, smoothing):
    with project.params() as params:
        params["experiments"]["tiny"]["train"]["openers"] = {"smoothing": smoothing}
