# Run every decoder: under every indexing for orders, and against the clock for selections.


rule decode:
    input:
        driver.outputs("decode"),


for job in driver.plan.of_stage("decode"):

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
            mem_mb=driver.request(job).mem_mb,
            runtime=driver.request(job).minutes,
        params:
            key=job.key,
        shell:
            driver.command("decode")
