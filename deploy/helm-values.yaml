# Values for Trino's Helm chart. Untested: they have not been installed on a cluster.
#
#   helm install trino trino/trino --values deploy/helm-values.yaml

# The image of deploy/Dockerfile, in a registry that the cluster can pull from.
image:
  repository: my-registry/trino-hudi-native
  tag: "480"

catalogs:
  hudi: |
    connector.name=hudi_native
    hudi.catalog.type=directory
    hudi.catalog.warehouse=s3://my-bucket/warehouse
    fs.s3.enabled=true
    s3.region=us-east-1
