# The manual as a site: `make docs` writes it to site/, where it opens without a server.
site_name: femrigid
site_description: Multibody dynamics in the style of finite elements
strict: true
use_directory_urls: false
hooks: [docs/site_hooks.py]
exclude_docs: |
  *.py
  __pycache__/
not_in_nav: examples/*

validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

# The reading order. The README's table has the same.
nav:
  - Start:
      - Overview: index.md
      - tutorial.md
      - gallery.md
  - Basics:
      - models.md
      - conventions.md
      - meshes.md
      - statics.md
      - results.md
      - viewer.md
      - command-line.md
  - Lines:
      - lines.md
      - Sections, rope and failure: ropes.md
      - bending.md
      - rods.md
      - winch.md
      - sheaves.md
  - Bodies and mechanisms:
      - joints.md
      - robots.md
      - contact.md
      - flexible.md
  - Surroundings:
      - water.md
      - members.md
      - floaters.md
      - moordyn.md
      - wind.md
      - air.md
      - orbit.md
  - Design and control:
      - reports.md
      - sweeps.md
      - linear-models.md
      - fitting.md
  - Laws and methods:
      - own-elements.md
      - symbolic.md
      - Theory: theory.md
      - methods.md
  - Accuracy and speed:
      - validation.md
      - performance.md
      - limits.md
  - Look-up:
      - reference.md
      - file-format.md
      - changelog.md
      - architecture.md

theme:
  name: material
  font: false # it would be fetched
  favicon: theme/icon.svg
  icon:
    logo: material/anchor
  palette:
    primary: blue grey
  features: [content.code.copy, navigation.footer, navigation.sections, search.highlight, toc.follow]
extra_css: [theme/site.css]
extra:
  homepage: index.html
  # The offline plugin fetches a script from the web, unless one with this name is given.
  polyfills: [theme/iframe-worker.js]

plugins:
  - search:
      separator: '[\s\-.,:;=()\[\]"/]+'
  - offline

markdown_extensions:
  - tables
  - toc:
      permalink: true
  - pymdownx.arithmatex:
      generic: true
  - pymdownx.highlight
  - pymdownx.superfences
