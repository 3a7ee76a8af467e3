import { expect, test } from 'vitest';
import { datasetName, shortNames, withoutPartitions } from './dataset-name.ts';

test.each([
  ['file', '/lake/orders/', '/lake/orders'],
  ['file://', '/lake//orders', '/lake/orders'],
  ['file:///lake', 'orders', '/lake/orders'],
  ['file://localhost', '/lake/orders', '/lake/orders'],
  ['file', 'file:/lake/orders', '/lake/orders'],
  ['file', 'lake/orders', './lake/orders'],
  ['file', 'C:\\lake\\orders', 'C:/lake/orders'],
  ['file://other-host', '/lake/orders', 'file://other-host/lake/orders'],
  ['s3a://bucket', '/lake/orders/', 's3://bucket/lake/orders'],
  ['S3://bucket/', 'lake/orders', 's3://bucket/lake/orders'],
  ['s3://bucket', 's3n://bucket/lake/orders', 's3://bucket/lake/orders'],
  ['gcs://bucket', '/', 'gs://bucket'],
  ['wasbs://raw@shop.blob.core.windows.net', 'orders', 'abfss://raw@shop.dfs.core.windows.net/orders'],
  ['postgresql://db:5432', 'shop.public.orders', 'postgres://db:5432/shop.public.orders'],
  ['bigquery', 'project.shop.orders', 'bigquery:project.shop.orders'],
  ['hdfs://nn:8020', 'hdfs://nn:8020/visits/email=a@b.example', 'hdfs://nn:8020/visits/email=a@b.example'],
])('%s and %s are %s', (namespace, name, expected) => {
  expect(datasetName({ namespace, name })).toBe(expected);
});

test.each([
  ['postgres://etl:hunter2@db:5432', 't', 'postgres://db:5432/t'],
  ['postgres://etl:hun/ter@2@db', 't', 'postgres://db/t'],
  ['postgres://etl:12/hunter2@db', 't', 'postgres://db/t'],
  ['https://hunter2@api.example', 't', 'https://api.example/t'],
  ['jdbc:mysql://db/shop?user=etl&password=hunter2', 't', 'jdbc:mysql://db/shop/t'],
  ['sqlserver://db:1433;user=etl;password=hunter2', 't', 'sqlserver://db:1433/t'],
  ['jdbc:oracle:thin:etl/hunter2@db:1521', 't', 'jdbc:oracle:thin:@db:1521:t'],
  ['host=db password=hunter2', 't', 'host=db password=*:t'],
  ['s3', 's3a://key:hun/ter2@bucket/t', 's3://bucket/t'],
  ['s3://bucket', 't?X-Amz-Signature=hunter2', 's3://bucket/t'],
  ['abfss://raw@shop.dfs.core.windows.net', 't?sv=1&sig=hunter2', 'abfss://raw@shop.dfs.core.windows.net/t'],
])('%s and %s lose their credentials', (namespace, name, expected) => {
  expect(datasetName({ namespace, name })).toBe(expected);
});

test.each([
  ['/lake/visits/email=a@b.example', '/lake/visits'],
  ['s3://b/visits/day=1/email%3Da/part-0.parquet', 's3://b/visits'],
  ['/lake/email=a/visits', '/lake/email=*/visits'],
  ['/lake/email=a/visits/day=1', '/lake/email=*/visits'],
  ['/exports/2024.csv', '/exports/2024.csv'],
  ['kafka://broker/env=prod', 'kafka://broker/env=*'],
])('the table of %s is %s', (dataset, table) => {
  expect(withoutPartitions(dataset)).toBe(table);
});

test('a table in a database has short names, and a path has none', () => {
  expect(shortNames('postgres://db/shop.public.orders')).toEqual(['shop.public.orders', 'public.orders', 'orders']);
  expect(shortNames('arn:aws:glue:eu-west-1:1:table/shop/orders')).toEqual(['shop.orders', 'orders']);
  expect(shortNames('s3://bucket/orders.csv')).toEqual([]);
});
