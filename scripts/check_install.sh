#!/usr/bin/env bash
# Installs the last commit in clean environments outside the checkout, and uses it. Needs uv and curl.
# Usage: scripts/check_install.sh [wheel] [git] [lowest]    (all three, if none is named)
set -euo pipefail

repository=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d)
server=
trap '[ -z "$server" ] || kill "$server"; rm -rf "$work"' EXIT
git clone --quiet "$repository" "$work/clone"
documents=$work/clone/examples/larkspur

# Nothing of the developer's set-up may help, or cost money.
unset PYTHONPATH "${!CITEWELL_@}"
export CITEWELL_MODEL=none

fail() { echo "FAILED: $*" >&2; exit 1; }

# install NAME ARGUMENTS...: a new environment, home and working folder, all called NAME.
install() {
    local place=$work/$1
    shift
    echo "== Installing $*"
    uv venv --quiet --python "${PYTHON:-3.11}" "$place/venv"
    cd "$place"
    export VIRTUAL_ENV=$place/venv PATH=$place/venv/bin:$PATH CITEWELL_HOME=$place/home
    uv pip install --quiet "$@"
}

main_job() {
    citewell research "Who leads the team that runs the billing service?" --in "$documents" \
        --quiet -o report.html > report.md
    grep -q "Ingrid Vasko" report.html || fail "the report lacks the answer"
    run=$(citewell runs | cut -d ' ' -f 1)
    citewell show "$run" -o report.docx > /dev/null
}

page_is_served() {
    citewell serve --port 0 --in "$documents" 2> serve.log &
    server=$!
    until address=$(grep -o 'http://[0-9.:]*' serve.log); do
        kill -0 "$server" || fail "serve stopped: $(cat serve.log)"
        sleep 0.5
    done
    get() { curl --silent --show-error --fail --noproxy '*' "$address$1"; }
    assets=$(get / | grep -oE '/assets/[^"]+') || fail "the page names no assets"
    for path in $assets "/api/runs/$run/view"; do
        get "$path" > /dev/null || fail "$path is not served"
    done
    kill "$server"
    wait "$server" || true
    server=
}

# names_extra EXTRA COMMAND...
names_extra() {
    local extra=$1 status=0
    shift
    "$@" > /dev/null 2> error.txt || status=$?
    [ "$status" = 2 ] && grep -qF ".[$extra]" error.txt || fail "$* said: $(cat error.txt)"
}

check_wheel() {
    uv build --quiet --wheel --out-dir "$work/dist" "$work/clone"
    install wheel "$work"/dist/*.whl
    installed=$(python -c "import citewell; print(citewell.__path__[0])")
    diff -r --exclude __pycache__ "$work/clone/src/citewell" "$installed" ||
        fail "the wheel differs from the source"
    main_job
    page_is_served
    names_extra pdf citewell show "$run" -o report.pdf
    names_extra audio citewell podcast "$run" -o episode.mp3
    names_extra postgres env CITEWELL_DATABASE_URL=postgresql:///unused citewell worker
    python "$work/clone/scripts/check_dependencies.py"
}

check_git() {
    install git "citewell[audio,pdf,postgres] @ git+file://$repository"
    main_job
    page_is_served
    citewell show "$run" -o report.pdf > /dev/null
    citewell podcast "$run" --minutes 0.5 --quiet -o episode.mp3 > /dev/null
    python -c "import citewell.jobs.worker, citewell.store.postgres"
}

check_lowest() {
    # Named as a file, the project's requirements count as direct ones.
    install lowest --resolution lowest-direct -r "$work/clone/pyproject.toml" \
        --extra audio --extra pdf --extra postgres "$work/clone"
    main_job
    citewell podcast "$run" --minutes 0.5 --quiet -o episode.mp3 > /dev/null
    # This adds the test tools, and leaves what is installed as it is.
    uv pip install --quiet "$work/clone[dev]"
    cd "$work/clone"
    pytest --quiet tests/test_docs.py tests/{cli,inference,mcp,readers,render,server,web}
}

[ $# -gt 0 ] || set -- wheel git lowest
for check in "$@"; do
    "check_$check"
done
echo "All is well: $*"
