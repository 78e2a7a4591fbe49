# Fit each model on each dataset.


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
        threads: driver.threads(job, workflow.cores)
        resources:
            gpu=driver.gpus(job),
        params:
            key=job.key,
        shell:
            driver.command("train")
