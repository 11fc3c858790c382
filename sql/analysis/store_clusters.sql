INSERT INTO variant_clusters BY NAME FROM clustered;
INSERT INTO cluster_patterns BY NAME FROM telling;
