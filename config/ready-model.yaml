# How the package's ready model is made and measured. See docs/ready-model.md.
version: 2

experiments:
  general:
    note: Trains the ready model's scorer, and tests it on each kind of text.
    datasets:
      mix:
        mix:
          documents:
            wikipedia: 21000
            paragraphs: 5000
            sections: 1800
            arxiv: 11000
            news: 4500
            long_news: 7500
            articles: 200
            stories: 9000
            tales: 4400
            storybooks: 3600
            recipes: 600
            protocols: 2800
            guides: 4000
            textbooks: 2800
          dev_documents: 40
      finish:  # a second pass, because the first mix has too few recipes to learn from
        start_from: mix
        mix:
          documents:
            wikipedia: 1000
            paragraphs: 200
            sections: 80
            arxiv: 450
            news: 250
            long_news: 250
            articles: 50
            stories: 450
            tales: 200
            storybooks: 120
            recipes: 900
            protocols: 100
            guides: 170
            textbooks: 100
          dev_documents: 40
        train: {set: {learning_rate: 5.0e-5, warmup_share: 0.1, evaluations: 1}}
      wikipedia: {corpus: wikipedia, model_of: finish, max_documents: {test: 300}, max_sentences: 8}
      paragraphs: {corpus: wikipedia_paragraphs, model_of: finish, max_documents: {test: 100}}
      arxiv: {corpus: arxiv, model_of: finish, max_documents: {test: 300}, dev_share: 0.02, test_share: 0.03}
      news: {corpus: news, model_of: finish, max_documents: {test: 300}}
      stories: {corpus: sind_small, model_of: finish, max_documents: {test: 300}}
      tales: {corpus: fairytales, model_of: finish, max_documents: {test: 300}, max_sentences: 10}
      recipes: {corpus: recipes, model_of: finish}
      nsf: {corpus: nsf_tenth, model_of: finish, max_documents: {test: 150}}
      acl: {corpus: acl_anthology, model_of: finish, max_documents: {test: 150}}
      articles:
        corpus: news_articles
        model_of: finish
        min_sentences: 12
        max_sentences: 25
        max_documents: {test: 50}
      sections:
        corpus: wikipedia_sections
        model_of: finish
        min_sentences: 12
        max_sentences: 25
        max_documents: {test: 50}
    held_out:
      long_news: {corpus: news_openings}
      nips: {corpus: nips}
      nips402: {corpus: nips402}
      guides: {corpus: guides}
      textbooks: {corpus: textbooks}
      psychology: {corpus: psychology}
      storybooks: {corpus: storybooks}
      protocols: {corpus: protocols}
      headlines: {task: titles, corpus: headlines, max_test: 60}
      cp_algorithms: {task: titles, corpus: cp_algorithms}
      amazon: {task: summaries, corpus: fewsum_amazon}
      yelp: {task: summaries, corpus: fewsum_yelp}
    train:
      set:
        encoder: sentence-transformers/all-MiniLM-L6-v2@1110a243fdf4706b3f48f1d95db1a4f5529b4d41
        train_word_vectors: false
        as_difference: true
        epochs: 1
        batch_size: 16
        learning_rate: 2.0e-4
        warmup_share: 0.03
        dropout: 0.0
        token_dropout: 0.05
        evaluations: 6
        select_by: loss
    rerank: {ks: [16, 24], margins: [2.0, 3.0]}

  judge:
    note: Trains the ready model's judge, and tests the model on each kind of text.
    datasets:
      wikipedia: {corpus: wikipedia, model_of: general, max_documents: {test: 300}, max_sentences: 8}
      paragraphs: {corpus: wikipedia_paragraphs, model_of: general, max_documents: {test: 100}}
      arxiv: {corpus: arxiv, model_of: general, max_documents: {test: 300}, dev_share: 0.02, test_share: 0.03}
      news: {corpus: news, model_of: general, max_documents: {test: 300}}
      stories: {corpus: sind_small, model_of: general, max_documents: {test: 300}}
      tales: {corpus: fairytales, model_of: general, max_documents: {test: 300}, max_sentences: 10}
      recipes: {corpus: recipes, model_of: general}
      nsf: {corpus: nsf_tenth, model_of: general, max_documents: {test: 150}}
      acl: {corpus: acl_anthology, model_of: general, max_documents: {test: 150}}
      articles:
        corpus: news_articles
        model_of: general
        min_sentences: 12
        max_sentences: 25
        max_documents: {test: 50}
      sections:
        corpus: wikipedia_sections
        model_of: general
        min_sentences: 12
        max_sentences: 25
        max_documents: {test: 50}
    held_out:
      long_news: {corpus: news_openings}
      nips: {corpus: nips}
      nips402: {corpus: nips402}
      guides: {corpus: guides}
      textbooks: {corpus: textbooks}
      biology: {corpus: biology}
      cookbooks: {corpus: cookbooks, min_sentences: 3}
      psychology: {corpus: psychology}
      storybooks: {corpus: storybooks}
      protocols: {corpus: protocols}
      headlines: {task: titles, corpus: headlines, max_test: 60}
      cp_algorithms: {task: titles, corpus: cp_algorithms}
      amazon: {task: summaries, corpus: fewsum_amazon}
      yelp: {task: summaries, corpus: fewsum_yelp}
    rerank:
      ks: [16, 24]
      margins: [2.0, 3.0]
      search: {long_unit_tokens: 33}  # gave the lowest log loss on dev documents
      long_precedence_weight: 3.0
    judge:
      documents:
        wikipedia: 4000
        paragraphs: 500
        sections: 1200
        arxiv: 1200
        cookbooks: 1600
        biology: 1100
        stories: 2400
        news: 700
        long_news: 1200
        tales: 600
        storybooks: 600
        protocols: 200
        guides: 500
      dev_documents: 40
      lower_case_share: 0.1

  ready:
    note: Tests the ready model on each kind of text. Nothing is trained.
    datasets:
      wikipedia: {corpus: wikipedia, model_of: general, max_documents: {test: 300}, max_sentences: 8}
      paragraphs: {corpus: wikipedia_paragraphs, model_of: general, max_documents: {test: 100}}
      arxiv: {corpus: arxiv, model_of: general, max_documents: {test: 300}, dev_share: 0.02, test_share: 0.03}
      news: {corpus: news, model_of: general, max_documents: {test: 300}}
      stories: {corpus: sind_small, model_of: general, max_documents: {test: 300}}
      tales: {corpus: fairytales, model_of: general, max_documents: {test: 300}, max_sentences: 10}
      recipes: {corpus: recipes, model_of: general}
      nsf: {corpus: nsf_tenth, model_of: general, max_documents: {test: 150}}
      acl: {corpus: acl_anthology, model_of: general, max_documents: {test: 150}}
      articles:
        corpus: news_articles
        model_of: general
        min_sentences: 12
        max_sentences: 25
        max_documents: {test: 50}
      sections:
        corpus: wikipedia_sections
        model_of: general
        min_sentences: 12
        max_sentences: 25
        max_documents: {test: 50}
    rerank: {}

  thorough:
    note: Fits the ready model's thorough mode, and compares it with the default on each kind of text.
    datasets:
      wikipedia: {corpus: wikipedia, model_of: general, max_documents: {test: 100}, max_sentences: 8}
      paragraphs: {corpus: wikipedia_paragraphs, model_of: general, max_documents: {test: 50}}
      arxiv: {corpus: arxiv, model_of: general, max_documents: {test: 150}, dev_share: 0.02, test_share: 0.03}
      news: {corpus: news, model_of: general, max_documents: {test: 100}}
      stories: {corpus: sind_small, model_of: general, max_documents: {test: 200}}
      tales: {corpus: fairytales, model_of: general, max_documents: {test: 100}, max_sentences: 10}
      recipes: {corpus: recipes, model_of: general}
      nsf: {corpus: nsf_tenth, model_of: general, max_documents: {test: 75}}
      acl: {corpus: acl_anthology, model_of: general, max_documents: {test: 100}}
      psychology:
        corpus: psychology
        model_of: general
        min_sentences: 4
        max_sentences: 10
        max_documents: {test: 100}
      articles:
        corpus: news_articles
        model_of: general
        min_sentences: 12
        max_sentences: 25
        max_documents: {test: 25}
    rerank: {}
    thorough:
      fit_on: [wikipedia, paragraphs, arxiv, news, stories, tales, recipes, nsf, acl]
      max_dev_documents: 270

  checking:
    note: Fits `check` to guides and textbooks, and tests it and `insert` on other pages.
    datasets:
      guides: {corpus: guides, model_of: general, max_documents: {test: 40}}
      textbooks: {corpus: textbooks, model_of: general, max_documents: {test: 40}}
    rerank: {}
    thorough: {}
    mend:
      fit_on: [guides, textbooks]
      max_documents: 80
      max_dev_documents: 160
      max_words: 20000
      max_dev_words: 72000
      words_per_false_alarm: 6000  # a margin, so that other pages stay under one in 4,000
