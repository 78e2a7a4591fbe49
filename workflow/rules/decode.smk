# Run every decoder under every indexing.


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
        threads: 1
        params:
            key=job.key,
        shell:
            driver.command("decode")
