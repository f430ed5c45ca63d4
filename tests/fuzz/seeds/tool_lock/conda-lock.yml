version: 1
metadata:
  content_hash:
    linux-64: "00"
package:
- name: python
  version: 3.11.4
  manager: conda
  platform: linux-64
  url: https://example.invalid/conda-forge/linux-64/python-3.11.4-hab00c5b_0_cpython.conda
- name: python
  version: 3.12.0
  manager: conda
  platform: osx-arm64
  url: https://example.invalid/conda-forge/osx-arm64/python-3.12.0-h47_0_cpython.conda
- name: x264
  version: 1!164.3
  manager: conda
  platform: linux-64
  url: https://example.invalid/bioconda/linux-64/x264-1%21164.3-h166_2.tar.bz2
- name: six
  version: 1.16.0
  manager: pip
  platform: linux-64
  url: https://example.invalid/six-1.16.0-py3-none-any.whl
