# Score each test split: matrices for orders, graphs for selections.


rule score:
    input:
        driver.outputs("score"),


for job in driver.plan.of_stage("score"):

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
            driver.command("score")
