name: reprobox
description: Find the upgrade or commit that turned a job red, and write the answer to the job's summary.

inputs:
  command:
    description: The command that failed, such as pytest.
    required: true
  good:
    description: When it last passed, as a date, a git revision, a lock file, a package list or a log. By default a day is sought.
    default: auto
  bad:
    description: The failing side, in the same forms. By default it is the checkout with the job's environment.
    default: ""
  with:
    description: Packages to add to both sides, one on each line.
    default: ""
  max-time:
    description: How long trials may run.
    default: 20m
  working-directory:
    description: The project's folder.
    default: .
  program:
    description: The path of a reprobox program. By default the action builds its own, and caches it.
    default: ""

outputs:
  found:
    description: true if a cause was found, else false.
    value: ${{ steps.bisect.outputs.found }}
  folder:
    description: A folder with report.md and report.html, and constraints.txt if holding packages back makes it pass.
    value: ${{ steps.bisect.outputs.folder }}

runs:
  using: composite
  steps:
    - id: sources
      if: inputs.program == ''
      shell: bash
      run: '"$GITHUB_ACTION_PATH/.ci/action" identify'
    - id: cached
      if: inputs.program == ''
      uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/reprobox-program
        key: ${{ steps.sources.outputs.key }}
    - if: inputs.program == '' && steps.cached.outputs.cache-hit != 'true'
      shell: bash
      run: '"$GITHUB_ACTION_PATH/.ci/action" build'
    # The plain cache action saves only after a green job.
    - if: inputs.program == '' && steps.cached.outputs.cache-hit != 'true'
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/reprobox-program
        key: ${{ steps.sources.outputs.key }}
    - id: bisect
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      # Inputs arrive as variables, so that none of them becomes a part of this step's script.
      env:
        INPUT_COMMAND: ${{ inputs.command }}
        INPUT_GOOD: ${{ inputs.good }}
        INPUT_BAD: ${{ inputs.bad }}
        INPUT_WITH: ${{ inputs.with }}
        INPUT_MAX_TIME: ${{ inputs.max-time }}
        INPUT_PROGRAM: ${{ inputs.program }}
      run: '"$GITHUB_ACTION_PATH/.ci/action" bisect'
