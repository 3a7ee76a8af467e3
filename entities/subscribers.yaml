# yaml-language-server: $schema=../schemas/entity.schema.json
entity: subscribers
description: One row for each subscription to the water network
owner: central team
classification: internal
# A reference table: checked, and queried by name, without being one of the catalog's assets.
sources:
  file: { path: ../packages/units/metering/subscribers.csv, table_type: snapshot }
lineage:
  upstream: [meter_readings]
fields:
  - name: subscriber
    data_type: VARCHAR
    description: The number of the subscription
    semantic_type: identifier
    is_nullable: false
    unique: true
    constraints: { pattern: '^A\d{3}$' }
  - name: region
    data_type: VARCHAR
    description: The region whose unit reads the meter
    semantic_type: category
    is_nullable: false
    constraints: { enum: [dogu, bati, kuzey, guney, merkez] }
  - name: type
    data_type: VARCHAR
    description: The tariff
    semantic_type: category
    is_nullable: false
    constraints: { enum: [residential, commercial] }
  - name: starting_index
    data_type: BIGINT
    description: What the meter showed before the first period, in cubic metres
    semantic_type: measure
    is_nullable: false
    constraints: { min: 0, max: 99999 }
relationships:
  - { source_column: subscriber, target_table: product_dogu, target_column: subscriber, relationship_type: one-to-many }
  - { source_column: subscriber, target_table: product_bati, target_column: subscriber, relationship_type: one-to-many }
  - {
      source_column: subscriber,
      target_table: product_kuzey,
      target_column: subscriber,
      relationship_type: one-to-many,
    }
  - {
      source_column: subscriber,
      target_table: product_guney,
      target_column: subscriber,
      relationship_type: one-to-many,
    }
  - {
      source_column: subscriber,
      target_table: product_merkez,
      target_column: subscriber,
      relationship_type: one-to-many,
    }
