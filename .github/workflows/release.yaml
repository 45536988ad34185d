# Pushing a tag such as v1.2.3 publishes the image, the chart and the package of that version.
name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    outputs:
      version: ${{ steps.names.outputs.version }}
      image: ${{ steps.names.outputs.image }}
      charts: ${{ steps.names.outputs.charts }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with: { node-version: 24 }
      - uses: azure/setup-helm@v4
      - id: names
        name: Check the tag, and name what is published
        run: |
          version=$(node -p 'require("./package.json").version')
          if [ "$GITHUB_REF_NAME" != "v$version" ]; then
            echo "The tag is $GITHUB_REF_NAME, but package.json has the version $version." >&2
            exit 1
          fi
          # Registries take only lower case.
          {
            echo "version=$version"
            echo "image=ghcr.io/${GITHUB_REPOSITORY,,}"
            echo "charts=oci://ghcr.io/${GITHUB_REPOSITORY_OWNER,,}/charts"
          } >>"$GITHUB_OUTPUT"
      - run: npm ci
      - run: npm run lint && npm run typecheck && npm run manifests -- --check
      - run: npm pack
      - uses: actions/upload-artifact@v4
        with: { name: package, path: "*.tgz", if-no-files-found: error }

  image:
    needs: check
    runs-on: ubuntu-latest
    permissions: { contents: read, packages: write }
    env:
      IMAGE: ${{ needs.check.outputs.image }}:${{ needs.check.outputs.version }}
    steps:
      - uses: actions/checkout@v5
      # Only the last stage's apt-get and the trial below run under emulation.
      - uses: docker/setup-qemu-action@v3
      - uses: docker/setup-buildx-action@v3
      - name: Run a workflow in the image, on each platform
        run: |
          for platform in linux/amd64 linux/arm64; do
            docker buildx build --platform "$platform" --tag headway:trial --load .
            docker run --rm --interactive --platform "$platform" headway:trial \
              run - --runtime process --data-dir /data <examples/pipeline.yaml
          done
      - uses: docker/login-action@v3
        with:
          registry: ghcr.io
          username: ${{ github.actor }}
          password: ${{ github.token }}
      - name: Push it
        run: >-
          docker buildx build --platform linux/amd64,linux/arm64 --tag "$IMAGE" --push
          --label "org.opencontainers.image.source=$GITHUB_SERVER_URL/$GITHUB_REPOSITORY"
          --label "org.opencontainers.image.revision=$GITHUB_SHA" .

  chart:
    needs: [check, image]
    runs-on: ubuntu-latest
    permissions: { contents: read, packages: write }
    env:
      VERSION: ${{ needs.check.outputs.version }}
      IMAGE: ${{ needs.check.outputs.image }}
      CHARTS: ${{ needs.check.outputs.charts }}
    steps:
      - uses: actions/checkout@v5
      - uses: azure/setup-helm@v4
      - name: Package it, with the published image as its default
        run: |
          sed -i "s|^  repository: headway$|  repository: $IMAGE|" deploy/chart/values.yaml
          helm package deploy/chart --version "$VERSION" --app-version "$VERSION"
          helm template headway "headway-$VERSION.tgz" | grep -F "image: \"$IMAGE:$VERSION\""
      - name: Push it
        env:
          TOKEN: ${{ github.token }}
        run: |
          helm registry login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<<"$TOKEN"
          helm push "headway-$VERSION.tgz" "$CHARTS"

  package:
    needs: [check, chart]
    runs-on: ubuntu-latest
    permissions: { contents: write }
    steps:
      - uses: actions/download-artifact@v5
        with: { name: package }
      - name: Attach it to a release
        env:
          GH_TOKEN: ${{ github.token }}
        run: gh release create "$GITHUB_REF_NAME" ./*.tgz --repo "$GITHUB_REPOSITORY" --verify-tag --generate-notes
      - uses: actions/setup-node@v5
        with: { node-version: 24 }
      - name: Publish it to npm, if the repository has a token for that
        env:
          NPM_TOKEN: ${{ secrets.NPM_TOKEN }}
        if: env.NPM_TOKEN != ''
        run: |
          registry=$(npm config get registry)
          npm config set "${registry#https:}:_authToken" "$NPM_TOKEN"
          npm publish ./*.tgz --access public
