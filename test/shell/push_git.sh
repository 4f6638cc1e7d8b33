#!/usr/bin/env bash
# The labels that benchlog push --git finds.
# shellcheck source=test/lib/command.sh
source test/lib/command.sh
install_packages git

# labelled WANTED DESCRIPTION [VARIABLE=VALUE]...
labelled() {
	env "${@:3}" benchlog push --git "${given[@]}" --name "$tests_run.txt" - \
		<"$FIXTURES/core/gpu_perf.txt" >/dev/null
	is "$(sql "SELECT labels ->> 'commit', labels ->> 'branch' FROM benchlog_source
	           ORDER BY source_id DESC LIMIT 1")" "$1" "$2"
}
given=()

contains "$(run push --git .)" $'found no commit, neither in CI variables nor from git\nexit 2' \
	"outside a repository, nothing is pushed"

git init -q -b feature/x
git -c user.name=test -c user.email=test@example.com -c commit.gpgsign=false commit -q --allow-empty -m first
head=$(git rev-parse HEAD)
labelled "$head|feature/x" "git"

git checkout -q --detach
contains "$(run push --git "$FIXTURES/core/gpu_perf.txt")" "warning: --git found no branch" \
	"a detached head is pointed out"
labelled "a1|main" "GitHub Actions" GITHUB_SHA=a1 GITHUB_REF_NAME=main GITHUB_HEAD_REF= GITHUB_BASE_REF=
labelled "a2|fix" "a pull request there" GITHUB_SHA=a2 GITHUB_REF_NAME=7/merge GITHUB_HEAD_REF=fix GITHUB_BASE_REF=main
labelled "a3|fork:main" "a fork's main stays out of ours" GITHUB_SHA=a3 GITHUB_HEAD_REF=main GITHUB_BASE_REF=main
labelled "b|fix" "GitLab" CI_COMMIT_SHA=b CI_COMMIT_REF_NAME=fix
labelled "$head|main" "Buildkite, started by hand" BUILDKITE_COMMIT=HEAD BUILDKITE_BRANCH=main
labelled "c|pull/7" "CircleCI" CIRCLE_SHA1=c CIRCLE_BRANCH=pull/7
labelled "d|release/1" "Azure Pipelines" BUILD_SOURCEVERSION=d BUILD_SOURCEBRANCH=refs/heads/release/1
labelled "e|fix" "Bitbucket" BITBUCKET_COMMIT=e BITBUCKET_BRANCH=fix
labelled "f1|main" "Jenkins" GIT_COMMIT=f1 GIT_BRANCH=origin/main
labelled "f2|fix" "a pull request there" GIT_COMMIT=f2 BRANCH_NAME=PR-7 CHANGE_BRANCH=fix CHANGE_TARGET=main

given=(--label commit=mine --label branch=own)
labelled "mine|own" "given labels win" GITHUB_SHA=a1 GITHUB_REF_NAME=main
done_testing
