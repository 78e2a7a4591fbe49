# Download each corpus, and split it.


rule prepare:
    input:
        driver.outputs("prepare"),


for job in driver.plan.of_stage("prepare"):

    rule:
        name:
            job.name
        input:
            [ancient(needed.key_file) for needed in job.needs],
        output:
            job.outputs,
        log:
            driver.log(job),
        threads: 1
        resources:
            mem_mb=driver.request(job).mem_mb,
            runtime=driver.request(job).minutes,
        params:
            key=job.key,
        shell:
            driver.command("prepare")
