site_name: Slipstream
site_dir: build/site
strict: true
theme:
  name: material
  font: false
  features: [content.code.copy, navigation.footer]
plugins: [search]
exclude_docs: __pycache__/
validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn
markdown_extensions:
  - toc: {permalink: true}
  - pymdownx.arithmatex: {generic: true}
  - pymdownx.superfences:
      custom_fences:
        - name: math
          class: arithmatex
          format: !!python/object/apply:pymdownx.arithmatex.arithmatex_fenced_format {kwds: {mode: generic}}
extra_javascript:
  - https://cdn.jsdelivr.net/npm/mathjax@3/es5/tex-chtml.js
nav:
  - README.md
  - gallery/README.md
  - Tutorials:
      - tutorials/first-tunnel.md
      - tutorials/wing.md
      - tutorials/manifold.md
      - tutorials/cooler.md
      - tutorials/tank.md
      - tutorials/rock.md
      - tutorials/wind.md
      - tutorials/turbulence.md
      - tutorials/cluster.md
      - tutorials/own-model.md
      - tutorials/own-loop.md
  - How-to guides:
      - how-to/troubleshooting.md
      - how-to/refinement.md
      - how-to/turbulence.md
      - how-to/heat-transfer.md
      - how-to/motion.md
      - how-to/data-from-files.md
      - how-to/porous-media.md
      - how-to/watching.md
      - how-to/paraview.md
      - how-to/pictures.md
      - how-to/compression.md
      - how-to/report.md
      - how-to/checkpoints.md
      - how-to/cluster.md
      - how-to/doctor.md
  - Reference:
      - reference/commands.md
      - reference/case-file.md
      - reference/keys.md
      - reference/bodies.md
      - reference/ports.md
      - reference/flow.md
      - reference/transport.md
      - reference/heat.md
      - reference/materials.md
      - reference/streams.md
      - reference/outputs.md
      - reference/python.md
      - reference/cpp.md
      - reference/model-interface.md
      - reference/performance.md
      - reference/glossary.md
  - Theory:
      - theory/flow-method.md
      - theory/wall-model.md
      - theory/refinement.md
      - theory/motion.md
      - theory/heat-method.md
      - theory/transport.md
      - validation/README.md
  - Development:
      - development/building.md
      - development/contributing.md
      - development/architecture.md
      - development/kernels.md
