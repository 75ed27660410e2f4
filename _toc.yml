format: jb-book
root: book/index
chapters:
  - file: notebooks/claims
    title: "Ledger of claims"
  - file: notebooks/quick_start
  - file: book/compare
  - file: book/tjm
    title: "TJM: same features"
    sections:
      - file: notebooks/tjm_algorithm
        title: "Algorithm 1, to edit"
      - file: notebooks/tjm_toy
        title: "Fig. 1: a toy example"
      - file: notebooks/tjm_datasets
        title: "Fig. 2, Table 2: the data"
      - file: notebooks/tjm_accuracy
        title: "Table 3: accuracy"
      - file: notebooks/tjm_effectiveness
        title: "Fig. 4: MMD and weights"
      - file: notebooks/tjm_sensitivity
        title: "Fig. 5a-b: sensitivity"
      - file: notebooks/tjm_convergence
        title: "Fig. 5c-d: convergence"
      - file: notebooks/tjm_embedding
        title: "Round by round"
      - file: notebooks/tjm_runtime
        title: "Table 4: run times"
      - file: notebooks/tjm_differences
        title: "Text against table"
      - file: notebooks/tjm_planted
        title: "Planted irrelevant rows"
  - file: book/tlwc
    title: "TLWC: paired data"
    sections:
      - file: notebooks/tlwc_algorithm
        title: "Algorithm 1: edit and run"
      - file: notebooks/tlwc_diagrams
        title: "Figs. 1-2: diagrams"
      - file: notebooks/tlwc_datasets
        title: "Tables 1-2: the data"
      - file: notebooks/sentiment_accuracy
        title: "Table 3: sentiment"
      - file: notebooks/topic_accuracy
        title: "Table 4: topics"
      - file: notebooks/image_accuracy
        title: "Fig. 3: tags to images"
      - file: notebooks/tlwc_embedding
        title: "Fig. 4: learned features"
      - file: notebooks/tlwc_mismatch
        title: "Fig. 5: mismatched pairs"
      - file: notebooks/tlwc_weights
        title: "Fig. 6: pair weights"
      - file: notebooks/tlwc_examples
        title: "Fig. 7: example pairs"
      - file: notebooks/tlwc_sensitivity
        title: "Fig. 8: sensitivity"
      - file: notebooks/tlwc_convergence
        title: "Convergence"
      - file: notebooks/tlwc_gaps
        title: "Gaps in the paper"
      - file: book/paired_baselines
        title: "The baselines"
      - file: notebooks/shuffled_pairs
        title: "Shuffled pairs"
  - file: book/replication
    title: "TLWC on independent data"
    sections:
      - file: notebooks/replication_accuracy
        title: "Tables 3-4, Figs. 3-4: accuracy"
      - file: notebooks/replication_weights
        title: "Figs. 5-7: bad pairs"
      - file: notebooks/replication_sensitivity
        title: "Fig. 8: sensitivity"
      - file: notebooks/tlwc_full_size
        title: "The literal loop at full size"
  - file: notebooks/errata
    title: "Errata"
  - file: notebooks/conditional_tjm
    title: "Beyond TJM"
    sections:
      - file: notebooks/tjm_selection
        title: "Choosing k and λ"
      - file: notebooks/real_shifts
        title: "Real shifts"
  - file: book/agreement
    title: "Beyond TLWC"
    sections:
      - file: notebooks/noise_robustness
        title: "As pairs go wrong"
      - file: notebooks/pair_faults
        title: "Other planted faults"
      - file: book/text_pairs
        title: "Pairs of texts"
      - file: notebooks/real_faults
        title: "Real faults"
  - file: book/commands
    title: "Your own data"
    sections:
      - file: book/weighing
      - file: book/files
      - file: book/choosing
      - file: notebooks/your_data
        title: "A notebook for your files"
      - file: notebooks/speed
      - file: book/tjm_solvers
  - file: book/glossary
  - file: book/rerunning
    title: "Rerunning and extending"
    sections:
      - file: book/data
      - file: book/architecture
      - file: CHANGELOG
  - file: book/api/index
  - file: book/citing
    sections:
      - file: book/bibliography
