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
        threads: driver.threads(job, workflow)
        resources:
            gpu=driver.gpus(job),
            mem_mb=driver.request(job).mem_mb,
            runtime=driver.request(job).minutes,
        params:
            key=job.key,
        shell:
            driver.command("train")
