site_name: crib-env
site_description: Reinforcement learning on cribbage
strict: true
use_directory_urls: false # So that the site can be read from its folder, with no server.
dev_addr: 127.0.0.1:8000
hooks: [docs/hooks.py]
watch: [README.md, CONTRIBUTING.md, CHANGELOG.md]
exclude_docs: |
  /hooks.py
  __pycache__/

validation:
  omitted_files: warn
  unrecognized_links: warn
  anchors: warn

theme:
  name: material
  font: false # The site asks nothing of any other host.
  palette:
    - media: "(prefers-color-scheme: light)"
      primary: teal
    - media: "(prefers-color-scheme: dark)"
      primary: teal
      scheme: slate
  features: [content.code.copy, navigation.footer, navigation.sections, search.highlight]
extra_css: [site.css]

markdown_extensions:
  - pymdownx.arithmatex: { generic: true }
  - pymdownx.highlight
  - pymdownx.superfences
  - toc: { permalink: true, toc_depth: 3 }

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [., agents]
          options:
            extensions: [docs/hooks.py:FieldComments]
            # After the private names come those that only a subclass or the arena uses.
            filters:
              - "!^_"
              - "!^(action_probabilities|parts|with_parts|address|gives_probabilities|moves|named|needs_whole_deal)$"
              - "!^(has_memory|inputs|player_of|slow|summary|threadsafe|with_choices|without_search)$"
            members_order: source
            preload_modules: [crib_env]
            merge_init_into_class: true
            separate_signature: true
            show_bases: false
            show_if_no_docstring: true
            show_labels: false
            show_overloads: false
            show_root_full_path: false
            show_root_heading: true
            show_signature_annotations: true
            show_source: false

nav:
  - Home: README.md
  - Begin:
      - installing.md
      - rules.md
      - table.md
      - records.md
  - Tutorials:
      - tutorials/table.md
      - tutorials/first-bot.md
      - tutorials/from-the-cards.md
      - tutorials/own-algorithm.md
  - The game in code:
      - environment.md
      - observations.md
      - branching.md
      - game.md
      - libraries.md
  - Training:
      - training.md
      - zero.md
      - settings.md
      - learners.md
      - cluster.md
  - Measuring:
      - bots.md
      - evaluation.md
      - tournaments.md
      - statistics.md
      - solver.md
      - champion.md
      - results.md
  - Reference:
      - reference/commands.md
      - reference/crib_env.md
      - reference/crib_agents.md
      - reference/training.md
      - reference/results.md
      - glossary.md
  - The project:
      - architecture.md
      - CONTRIBUTING.md
      - CHANGELOG.md
