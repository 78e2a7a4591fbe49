# yaml-language-server: $schema=workflow/schemas/params.schema.json
# The settings of the workflow. docs/settings.md explains them.
version: 2

# What `snakemake --cores all` and `dvc repro` run: one experiment, or a list of them.
experiment: [bert, published, writing]

# Further experiments and corpora. An entry of the same name in this file takes precedence.
include: [config/corpora.yaml, config/ready-model.yaml]

# Use the scores in data/shipped/ instead of training, as long as their settings are unchanged.
use_shipped: true
# A folder to look in before any download. The variable SENTORDER_MIRROR does the same.
mirror: null
# The folder of your own corpora and encoders. Editing a file in it reruns the jobs that read it.
local_folder: corpora
# Where encoders run: auto, cpu, cuda or mps.
device: auto

score:
  # `dev` scores, decodes and reports the dev split, for choosing a setting.
  split: test
  shard_documents: 256
  parts: 1
  precision: auto

decode:
  exact_up_to: 10
  parts: 1
  shuffles: 5
  time_limit: 10.0
  seed: 42

select:
  beam_widths: [1, 80, 1345]
  delta: 0.001
  time_limit: 60.0
  sweep_lengths: [2, 4, 6, 8, 10, 12]
  sweep_graphs: 3
  sweep_time_limit: 3.0
  seed: 42

report:
  long_above: 10
  resamples: 2000
  examples: 3
  seed: 42

experiments:
  bert:
    note: Reproduces BerTSP with BERT-base, trained for one epoch on at most 42,000 sentence pairs.
    datasets:
      sind: {corpus: sind_small, published_as: SIND, max_documents: {test: 1000}}
      nips: {corpus: nips, published_as: NIPS}
      nips402: {corpus: nips402, model_of: nips, published_as: NIPS}
      acl:
        corpus: acl_anthology
        published_as: AAN
        max_documents: {test: 500}
        min_long_documents: 30
        train: {pair: {max_pairs: 21000}}
      nsf: {corpus: nsf_tenth, published_as: NSF, max_documents: {test: 200}}
    train:
      pair:
        encoder: google-bert/bert-base-uncased@86b5e0934494bd15c9632b12f734a8a67f723594
        directions: one
        max_pairs: 42000
        max_tokens: 105
        max_dev_pairs: 1000
        epochs: 1
        batch_size: 32
        learning_rate: 5.0e-5
        warmup_share: 0.05
        weight_decay: 0.0
        dropout: 0.0
        evaluations: 6
        select_by: loss
        checkpoint_steps: 50

  encoders:
    note: Tests the paper's future work, by training other encoders in BERT's place with the same budget.
    datasets:
      sind: {corpus: sind_small, published_as: SIND, max_documents: {test: 1000}}
      nips: {corpus: nips, published_as: NIPS}
      nips402: {corpus: nips402, model_of: nips, published_as: NIPS}
      acl:
        corpus: acl_anthology
        published_as: AAN
        max_documents: {test: 500}
        min_long_documents: 30
        train: {albert: {max_pairs: 21000}}
      nsf: {corpus: nsf_tenth, published_as: NSF, max_documents: {test: 200}}
    compare_with:
      bert: {experiment: bert, scorer: pair, label: BERT}
    baseline: {scorer: bert}
    train:
      albert:
        kind: pair
        label: ALBERT
        encoder: albert/albert-base-v2@8e2f239c5f8a2c0f253781ca60135db913e5c80c
        directions: one
        max_pairs: 42000
        max_tokens: 105
        max_dev_pairs: 1000
        epochs: 1
        batch_size: 32
        learning_rate: 2.0e-5  # it had the lower dev loss in `encoder_rates`
        warmup_share: 0.05
        weight_decay: 0.0
        dropout: 0.0
        evaluations: 6
        select_by: loss
        checkpoint_steps: 50
      roberta:
        kind: pair
        label: RoBERTa
        datasets: [nips]
        encoder: FacebookAI/roberta-base@e2da8e2f811d1448a5b465c236feacd80ffbac7b
        directions: one
        max_pairs: 42000
        max_tokens: 105
        max_dev_pairs: 1000
        epochs: 1
        batch_size: 32
        learning_rate: 5.0e-5  # it had the lower dev loss in `encoder_rates`
        warmup_share: 0.05
        weight_decay: 0.0
        dropout: 0.0
        evaluations: 6
        select_by: loss
        checkpoint_steps: 50

  encoder_rates:
    note: Chooses the learning rates of `encoders`, by the dev loss after a short training.
    datasets:
      nips: {corpus: nips}
    train:
      albert:
        kind: pair
        encoder: albert/albert-base-v2@8e2f239c5f8a2c0f253781ca60135db913e5c80c
        directions: one
        max_pairs: 3200
        max_tokens: 105
        max_dev_pairs: 600
        epochs: 1
        batch_size: 32
        learning_rate: [2.0e-5, 5.0e-5]
        warmup_share: 0.05
        weight_decay: 0.0
        dropout: 0.0
        evaluations: 1
        select_by: loss
        checkpoint_steps: 50
      roberta:
        kind: pair
        encoder: FacebookAI/roberta-base@e2da8e2f811d1448a5b465c236feacd80ffbac7b
        directions: one
        max_pairs: 3200
        max_tokens: 105
        max_dev_pairs: 600
        epochs: 1
        batch_size: 32
        learning_rate: [2.0e-5, 5.0e-5]
        warmup_share: 0.05
        weight_decay: 0.0
        dropout: 0.0
        evaluations: 1
        select_by: loss
        checkpoint_steps: 50

  published:
    note: Runs BerTSP's decoders on BERT-base scores that others released. Nothing is trained.
    datasets:
      nips:
        corpus: nips
        published_as: NIPS
        scores:
          btsort:
            label: BERT-base
            note: B-TSort on bert-base-uncased, as trained by Jia et al. (Findings of ACL 2023).
            name: ../reference/btsort/nips.npy
            url: https://raw.githubusercontent.com/SN-Jia/SO_with_CoVer/1f71acac6c71aff32f5fe3595f3e6e29fd8bcc6c/Topo_CoVer/pairwise_score/nips.npy
            sha256: 87197bf6a49565d04b524a9d0e37d08f0c3f38aa85dbc050536bb4c5ca005401
      nips402:
        corpus: nips402
        published_as: NIPS
        scores:
          btsort:
            label: BERT-base
            note: A published B-TSort output on bert-base-uncased, with one direction of each pair.
            name: ../reference/btsort_nips_logits.tsv
            url: https://raw.githubusercontent.com/Vaishakh-K/11711-Reproduce-Results-Topological-Sort-For-Sentence-Ordering/944cb104a088c225550b79fe58173d59d7c75e0a/results/nips_data/test_results.tsv
            sha256: a56d2088018a6389b1af11ed2c46ebb667869ca3fd273acaeda25227a12bba2d
      sind:
        corpus: sind_test
        published_as: SIND
        scores:
          btsort:
            label: BERT-base
            note: B-TSort on bert-base-uncased, as trained by Jia et al. (Findings of ACL 2023).
            name: ../reference/btsort/sind.npy
            url: https://raw.githubusercontent.com/SN-Jia/SO_with_CoVer/1f71acac6c71aff32f5fe3595f3e6e29fd8bcc6c/Topo_CoVer/pairwise_score/sind.npy
            sha256: 104879d581e70db9a8e3d5ad3842f4fe78f76f43d40b3ca99c7fd45a91bd7004

  writing:
    note: Reproduces randomized decoding, and fits and measures `title` and `summarize`.
    datasets:
      headlines:
        {task: titles, corpus: headlines, max_train: 1000, max_test: 60, max_vertices: 40, max_k: 6}
      cp_algorithms: {task: titles, corpus: cp_algorithms, max_vertices: 100}
      amazon:
        task: summaries
        corpus: fewsum_amazon
        published_as: Amazon
        max_vertices: 16
        ordering_model: general
        scorer: set
      yelp:
        task: summaries
        corpus: fewsum_yelp
        published_as: Yelp
        max_vertices: 16
        ordering_model: general
        scorer: set
    rerank: {}

  quick:
    note: >-
      A ten-minute run of the whole workflow. Its news leads and headlines are not the papers' data.
    datasets:
      news:
        corpus: news
        max_documents: {dev: 200, test: 200}
      headlines:
        {task: titles, corpus: headlines, max_train: 1000, max_test: 60, max_vertices: 40, max_k: 6}
    train:
      pair:
        encoder: sentence-transformers/all-MiniLM-L6-v2@1110a243fdf4706b3f48f1d95db1a4f5529b4d41
        directions: one
        max_pairs: 6000
        max_dev_pairs: 600
        epochs: 1
        learning_rate: 1.0e-4
        warmup_share: 0.05
        dropout: 0.0
        evaluations: 5
        select_by: loss
      set:
        encoder: sentence-transformers/all-MiniLM-L6-v2@1110a243fdf4706b3f48f1d95db1a4f5529b4d41
        max_documents: 1600
        max_dev_documents: 150
        epochs: 1
        learning_rate: 2.0e-4
        warmup_share: 0.05
        dropout: 0.0
        evaluations: 4

  cpu:
    note: Compares the pair and set scorers, on a small encoder and part of the papers' data.
    datasets:
      sind:
        corpus: sind_small
        published_as: SIND
        max_documents: {test: 2000}
        train: {set: {epochs: 1}}
      nips: {corpus: nips, published_as: NIPS, seeds: [42, 43, 44]}
      nips402: {corpus: nips402, model_of: nips, published_as: NIPS}
      acl:
        corpus: acl_anthology
        published_as: AAN
        max_documents: {test: 600}
        min_long_documents: 30
        train: {set: {max_steps: 400}}
      nsf:
        corpus: nsf_tenth
        published_as: NSF
        max_documents: {test: 300}
        # At the other datasets' rate, the classifier stays at chance for most of its training.
        train:
          pair: {learning_rate: 5.0e-5, warmup_share: 0.1}
          set: {max_steps: 300}
    train:
      pair:
        encoder: sentence-transformers/all-MiniLM-L6-v2@1110a243fdf4706b3f48f1d95db1a4f5529b4d41
        train_word_vectors: false
        directions: one
        max_pairs: 20000
        max_dev_pairs: 800
        epochs: 1
        learning_rate: 1.0e-4
        warmup_share: 0.05
        dropout: 0.0
        evaluations: 6
        select_by: loss
      set:
        encoder: sentence-transformers/all-MiniLM-L6-v2@1110a243fdf4706b3f48f1d95db1a4f5529b4d41
        train_word_vectors: false
        max_dev_documents: 250
        epochs: 2
        learning_rate: 2.0e-4
        warmup_share: 0.05
        dropout: 0.0
        evaluations: 6

  paper:
    note: Uses the papers' encoder and settings on all the data. It needs a GPU.
    gpus: 1
    resources:
      prepare: {mem_mb: 8000}
      train: {mem_mb: 32000, minutes: 2880}
      score: {mem_mb: 8000, minutes: 360}
      decode: {minutes: 720}
      report: {mem_mb: 16000}
    datasets:
      sind: {corpus: sind, published_as: SIND}
      nips: {corpus: nips, published_as: NIPS}
      nips402: {corpus: nips402, model_of: nips, published_as: NIPS}
      aan: {corpus: aan, published_as: AAN, dev_share: 0.08, test_share: 0.216}
      nsf: {corpus: nsf, published_as: NSF}
      cp_algorithms: {task: titles, corpus: cp_algorithms}
      amazon: {task: summaries, corpus: fewsum_amazon, published_as: Amazon}
      yelp: {task: summaries, corpus: fewsum_yelp, published_as: Yelp}
    train:
      pair:
        encoder: google-bert/bert-base-uncased@86b5e0934494bd15c9632b12f734a8a67f723594
        directions: both
        max_tokens: 105
        drop_above_tokens: 100
        epochs: 3
        batch_size: 32
        learning_rate: 5.0e-5
        warmup_share: 0.0
        weight_decay: 0.0
        max_gradient_norm: 1.0
        checkpoint_steps: 5000
        seed: 42
      set:
        encoder: google-bert/bert-base-uncased@86b5e0934494bd15c9632b12f734a8a67f723594
        epochs: 3
        warmup_share: 0.05
        checkpoint_steps: 2000

  best:
    note: Fine-tunes the ready model on each dataset, and compares it with `bert` on the same documents.
    datasets:
      sind:
        corpus: sind_small
        start_from: general
        published_as: SIND
        max_documents: {test: 1000}
      sind_all: {corpus: sind_test, model_of: sind, published_as: SIND}
      nips_train:  # a mix, so that the easier public test set is not tested
        start_from: general
        mix: {documents: {nips: 2400}, dev_documents: 400}
        train: {set: {epochs: 2}}
      nips402: {corpus: nips402, model_of: nips_train, published_as: NIPS}
      invented: {corpus: invented_abstracts, model_of: nips_train}
      acl:
        corpus: acl_anthology
        start_from: general
        published_as: AAN
        max_documents: {test: 500}
        min_long_documents: 30
      nsf:
        corpus: nsf_tenth
        start_from: general
        published_as: NSF
        max_documents: {test: 200}
        train: {set: {max_documents: null}}  # its dev loss was still falling at the limit
    held_out:
      nips: {corpus: nips}
    compare_with:
      bert: {experiment: bert, scorer: pair, label: BERT}
    baseline: {scorer: bert}
    train:
      set:
        encoder: sentence-transformers/all-MiniLM-L6-v2@1110a243fdf4706b3f48f1d95db1a4f5529b4d41
        train_word_vectors: false
        as_difference: true
        max_documents: 4000
        max_dev_documents: 300
        epochs: 1
        batch_size: 16
        learning_rate: 1.0e-4
        warmup_share: 0.1
        dropout: 0.0
        token_dropout: 0.1
        evaluations: 2
        select_by: loss
    rerank: {ks: [24], margins: [3.0, 4.5], max_tokens: 2304, max_dev_documents: 150}

  nsf_marks:
    note: Measures how much NSF's headings and closing marks reveal about the order.
    datasets:
      stripped: {corpus: nsf_tenth, max_sentences: 12, max_documents: {test: 300}}
      marked: {corpus: nsf_tenth_marked, max_sentences: 12, max_documents: {test: 300}}
    train:
      pair:
        encoder: sentence-transformers/all-MiniLM-L6-v2@1110a243fdf4706b3f48f1d95db1a4f5529b4d41
        directions: one
        max_pairs: 6000
        max_dev_pairs: 600
        epochs: 1
        learning_rate: 1.0e-4
        warmup_share: 0.05
        dropout: 0.0
        evaluations: 2
        select_by: loss

# Your own corpora go under another top-level key, `corpora`. docs/data.md has an example.
