# Write the tables, figures and metrics.


rule report:
    input:
        driver.outputs("report"),


for job in driver.plan.of_stage("report"):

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
            driver.command("report")
