# Fine-tune each scorer on each dataset.


rule train:
    input:
        driver.outputs("train"),


for job in driver.plan.of_stage("train"):

    rule:
        name:
            job.name
        input:
            [ancient(needed.key_file) for needed in job.needs],
        output:
            job.outputs,
        log:
            driver.log(job),
        threads: driver.share_of(workflow.cores, "train")
        resources:
            gpu=driver.plan.experiment.gpus,
        params:
            key=job.key,
        shell:
            driver.command("train")
