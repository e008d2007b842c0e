# Reviews each merge request. To have the review posted, set the masked CI variable LEADLINE_GITLAB_TOKEN.
spec:
  inputs:
    project:
      description: The project on this GitLab to build leadline from. Leave it out if the image holds leadline.
      default: ""
    ref:
      description: The branch, tag or commit of that project.
      default: HEAD
    image:
      description: An image with Go, git and curl, or the one that you built from leadline's Dockerfile.
      default: golang:1.26
    stage:
      description: GitLab makes no pipeline for .post alone. Name another stage only if there is no other job.
      default: .post
    arguments:
      description: Further flags of the review.
      default: ""
---
.leadline-program:
  # A merge request pipeline that held only these jobs would take the place of the project's branch pipeline.
  stage: $[[ inputs.stage ]]
  image:
    name: $[[ inputs.image ]]
    entrypoint: [""]
  needs: []
  interruptible: true
  inherit:
    # The project's own before_script is written for another image.
    default: [tags]
  cache:
    key: leadline-program
    paths: [.leadline-cache]
    when: always
  before_script:
    - |
      project='$[[ inputs.project ]]'
      if [ -n "$project" ]; then
        work=$(mktemp -d) cache=$CI_PROJECT_DIR/.leadline-cache ca=${CI_SERVER_TLS_CA_FILE:-}
        git init --quiet "$work/source"
        git -C "$work/source" ${ca:+-c "http.sslCAInfo=$ca"} fetch --quiet --depth=1 \
          "${CI_REPOSITORY_URL%/"$CI_PROJECT_PATH".git}/$project.git" '$[[ inputs.ref ]]'
        git -C "$work/source" checkout --quiet FETCH_HEAD
        checksum() { echo "$(git -C "$work/source" rev-parse HEAD) $(uname -m) $(sha256sum <"$work/leadline")"; }

        # Any branch can write the cache, so its program runs only if the default branch has built the same.
        token=${LEADLINE_GITLAB_TOKEN:-}
        artifacts=$CI_API_V4_URL/projects/$CI_PROJECT_ID/jobs/artifacts/$CI_DEFAULT_BRANCH/raw
        trusted=$(curl --silent --fail --location --retry 2 ${ca:+--cacert "$ca"} \
          ${token:+--header "Authorization: Bearer $token"} \
          "$artifacts/.leadline-cache/checksum?job=leadline-build") || trusted=
        if ! { [ -f "$cache/leadline" ] && install "$cache/leadline" "$work" && [ "$(checksum)" = "$trusted" ]; }; then
          echo "Building leadline, since the cache holds none that leadline-build made on $CI_DEFAULT_BRANCH."
          rm -f "$work/leadline"
          # With one toolchain, one source always gives the same program.
          GOTOOLCHAIN=go$(sed -n 's/^go //p' "$work/source/go.mod") CGO_ENABLED=0 \
            go build -C "$work/source" -trimpath -buildvcs=false -ldflags='-s -w' -o "$work/leadline" ./cmd/leadline
        fi
        rm -rf "$cache"
        mkdir "$cache"
        cp "$work/leadline" "$cache"
        checksum >"$cache/checksum"
        PATH=$work:$PATH
      elif ! command -v leadline >/dev/null; then
        echo "Set the input project to your copy of leadline, or image to one that holds the program."
        exit 2
      fi

leadline-build:
  extends: .leadline-program
  rules:
    - if: '"$[[ inputs.project ]]" != "" && $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH'
  allow_failure: true
  script:
    - leadline version
  artifacts:
    paths: [.leadline-cache/checksum]

# A server's status is a job named leadline, so this one must not be.
leadline-review:
  extends: .leadline-program
  resource_group: leadline-$CI_COMMIT_REF_SLUG
  rules:
    - if: $CI_MERGE_REQUEST_IID
    - if: '"$[[ inputs.stage ]]" != ".post"'
      when: never
    - if: $CI_COMMIT_BRANCH && $CI_OPEN_MERGE_REQUESTS
    # Opening a request starts no branch pipeline, so the one that runs before has to hold the verdict.
    - if: $CI_COMMIT_BRANCH && $CI_COMMIT_BRANCH != $CI_DEFAULT_BRANCH && $CI_COMMIT_REF_PROTECTED != "true"
  script:
    # The runner checks out as root, and the image runs as another user.
    - git config --global --add safe.directory "$CI_PROJECT_DIR"
    - leadline review --publish $[[ inputs.arguments ]]
