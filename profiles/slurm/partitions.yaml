# Put your cluster's names in place of these two. Only a job that reserves a GPU goes to the second.
partitions:
  cpu:
    max_gpu: 0
  gpu:
    max_gpu: 4
