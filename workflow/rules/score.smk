# Score each test split.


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
        threads: driver.share_of(workflow.cores, "score")
        resources:
            gpu=driver.plan.experiment.gpus,
        params:
            key=job.key,
        shell:
            driver.command("score")
