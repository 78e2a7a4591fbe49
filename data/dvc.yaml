# The metrics, plots and models of each experiment that was run. The workflow writes it.
metrics:
- ../results/bert/metrics.json
- ../results/best/metrics.json
- ../results/cpu/metrics.json
- ../results/encoders/metrics.json
- ../results/published/metrics.json
- ../results/writing/metrics.json
plots:
- bert/loss:
    x: step
    y:
      ../results/bert/curves/acl_pair.csv:
      - train_loss
      - dev_loss
      ../results/bert/curves/nips_pair.csv:
      - train_loss
      - dev_loss
      ../results/bert/curves/nsf_pair.csv:
      - train_loss
      - dev_loss
      ../results/bert/curves/sind_pair.csv:
      - train_loss
      - dev_loss
- bert/dev_accuracy:
    x: step
    y:
      ../results/bert/curves/acl_pair.csv:
      - dev_accuracy
      ../results/bert/curves/nips_pair.csv:
      - dev_accuracy
      ../results/bert/curves/nsf_pair.csv:
      - dev_accuracy
      ../results/bert/curves/sind_pair.csv:
      - dev_accuracy
- ../results/bert/figures/accuracy_by_length.png
- ../results/bert/figures/indexing_leak.png
- ../results/bert/figures/training_convergence.png
- best/loss:
    x: step
    y:
      ../results/best/curves/acl_bert.csv:
      - train_loss
      - dev_loss
      ../results/best/curves/acl_set.csv:
      - train_loss
      - dev_loss
      ../results/best/curves/nsf_bert.csv:
      - train_loss
      - dev_loss
      ../results/best/curves/nsf_set.csv:
      - train_loss
      - dev_loss
      ../results/best/curves/sind_bert.csv:
      - train_loss
      - dev_loss
      ../results/best/curves/sind_set.csv:
      - train_loss
      - dev_loss
- best/dev_accuracy:
    x: step
    y:
      ../results/best/curves/acl_bert.csv:
      - dev_accuracy
      ../results/best/curves/acl_set.csv:
      - dev_accuracy
      ../results/best/curves/nsf_bert.csv:
      - dev_accuracy
      ../results/best/curves/nsf_set.csv:
      - dev_accuracy
      ../results/best/curves/sind_bert.csv:
      - dev_accuracy
      ../results/best/curves/sind_set.csv:
      - dev_accuracy
- ../results/best/figures/accuracy_by_length.png
- ../results/best/figures/indexing_leak.png
- ../results/best/figures/reliability.png
- ../results/best/figures/training_convergence.png
- cpu/loss:
    x: step
    y:
      ../results/cpu/curves/acl_pair.csv:
      - train_loss
      - dev_loss
      ../results/cpu/curves/acl_set.csv:
      - train_loss
      - dev_loss
      ../results/cpu/curves/nips_pair.csv:
      - train_loss
      - dev_loss
      ../results/cpu/curves/nips_set.csv:
      - train_loss
      - dev_loss
      ../results/cpu/curves/nsf_pair.csv:
      - train_loss
      - dev_loss
      ../results/cpu/curves/nsf_set.csv:
      - train_loss
      - dev_loss
      ../results/cpu/curves/sind_pair.csv:
      - train_loss
      - dev_loss
      ../results/cpu/curves/sind_set.csv:
      - train_loss
      - dev_loss
- cpu/dev_accuracy:
    x: step
    y:
      ../results/cpu/curves/acl_pair.csv:
      - dev_accuracy
      ../results/cpu/curves/acl_set.csv:
      - dev_accuracy
      ../results/cpu/curves/nips_pair.csv:
      - dev_accuracy
      ../results/cpu/curves/nips_set.csv:
      - dev_accuracy
      ../results/cpu/curves/nsf_pair.csv:
      - dev_accuracy
      ../results/cpu/curves/nsf_set.csv:
      - dev_accuracy
      ../results/cpu/curves/sind_pair.csv:
      - dev_accuracy
      ../results/cpu/curves/sind_set.csv:
      - dev_accuracy
- ../results/cpu/figures/accuracy_by_length.png
- ../results/cpu/figures/indexing_leak.png
- ../results/cpu/figures/reliability.png
- ../results/cpu/figures/training_convergence.png
- encoders/loss:
    x: step
    y:
      ../results/encoders/curves/acl_albert.csv:
      - train_loss
      - dev_loss
      ../results/encoders/curves/acl_bert.csv:
      - train_loss
      - dev_loss
      ../results/encoders/curves/nips_albert.csv:
      - train_loss
      - dev_loss
      ../results/encoders/curves/nips_bert.csv:
      - train_loss
      - dev_loss
      ../results/encoders/curves/nips_roberta.csv:
      - train_loss
      - dev_loss
      ../results/encoders/curves/nsf_albert.csv:
      - train_loss
      - dev_loss
      ../results/encoders/curves/nsf_bert.csv:
      - train_loss
      - dev_loss
      ../results/encoders/curves/sind_albert.csv:
      - train_loss
      - dev_loss
      ../results/encoders/curves/sind_bert.csv:
      - train_loss
      - dev_loss
- encoders/dev_accuracy:
    x: step
    y:
      ../results/encoders/curves/acl_albert.csv:
      - dev_accuracy
      ../results/encoders/curves/acl_bert.csv:
      - dev_accuracy
      ../results/encoders/curves/nips_albert.csv:
      - dev_accuracy
      ../results/encoders/curves/nips_bert.csv:
      - dev_accuracy
      ../results/encoders/curves/nips_roberta.csv:
      - dev_accuracy
      ../results/encoders/curves/nsf_albert.csv:
      - dev_accuracy
      ../results/encoders/curves/nsf_bert.csv:
      - dev_accuracy
      ../results/encoders/curves/sind_albert.csv:
      - dev_accuracy
      ../results/encoders/curves/sind_bert.csv:
      - dev_accuracy
- ../results/encoders/figures/accuracy_by_length.png
- ../results/encoders/figures/accuracy_by_pairs.png
- ../results/encoders/figures/indexing_leak.png
- ../results/encoders/figures/training_convergence.png
- ../results/published/figures/accuracy_by_length.png
- ../results/published/figures/indexing_leak.png
- ../results/writing/figures/color_coding_convergence.png
- ../results/writing/figures/cost_by_colors.png
- ../results/writing/figures/time_by_k.png
artifacts: {}
