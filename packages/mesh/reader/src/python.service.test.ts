import { join } from 'node:path';
import { BIN, mustRun, start, tempFolder, writeFiles } from '@cadastre/testing';
import { STORE_NAMES, useStores } from '@cadastre/testing/object-stores';
import { condaProgram } from '@cadastre/testing/services';
import { productSource } from '@cadastre/testing/teams';
import { expect, test } from 'vitest';

const SHAPE = `zip: z.string().nullable(), day: z.iso.date(), at: z.date(), rate: z.string().meta({ data_type: 'DECIMAL(4,2)' }), open: z.boolean(),
  id: z.bigint().nullable(), price: z.string().meta({ data_type: 'DECIMAL(20,2)' }), seen: z.date(), tags: z.array(z.string())`;
const rows = (price) => `[['01234', 9007199254740993n], [null, null], ['a/b%', 1n]].map(([zip, id]) =>
  ({ zip, id, day: '2024-02-29', at: new Date('2024-01-01T10:00:00.5Z'), rate: '1.10', open: true, price: '${price}', seen: new Date(0), tags: ['x'] }))`;

const SCRIPT = `import json, sys
sys.path.insert(0, "published")
from reader import read, read_pandas
table = read(filters=[("zip", "=", "01234")])
frame = read_pandas(columns=["zip", "id"])
print(json.dumps({"types": [str(field.type) for field in table.schema], "rows": table.to_pylist(),
  "ids": sorted(str(one) for one in frame["id"].dropna()), "zips": sorted(frame["zip"].fillna("null"))}, default=str).replace("9007199254740993,", '"exact",'))`;

const stores = useStores();

test.each(['the package', ...STORE_NAMES])(
  'pyarrow and pandas read a product in %s with the types of its contract, keys included',
  async (place) => {
    const python = await condaProgram('python', 'pyarrow', 'pandas');
    const store = stores[place];
    const [root, env] = [tempFolder(), { AWS_DEFAULT_REGION: 'us-east-1' }];
    const publish = async (price) => {
      const more = `partitionKey: ['zip', 'day', 'at', 'rate', 'open', 'month(seen)'], rows: ${rows(price)}, ${store ? `location: '${store.url}/p'` : ''}`;
      await writeFiles(root, { 'product.ts': productSource('shops', SHAPE, more) });
      await mustRun(root, process.execPath, [BIN, 'publish'], env);
    };
    await publish('1.00');
    await mustRun(root, 'cp', ['-r', 'published', join(root, 'old')]);
    await publish('123456789012345678.91');

    expect(JSON.parse(await mustRun(root, python, ['-B', '-c', SCRIPT], env))).toEqual({
      types: [
        'string',
        'date32[day]',
        'timestamp[us, tz=UTC]',
        'decimal128(4, 2)',
        'bool',
        'int64',
        'decimal128(20, 2)',
        'timestamp[us, tz=UTC]',
        'list<element: string>',
      ],
      rows: [
        {
          zip: '01234',
          day: '2024-02-29',
          at: '2024-01-01 10:00:00.500000+00:00',
          rate: '1.10',
          open: true,
          id: 'exact',
          price: '123456789012345678.91',
          seen: '1970-01-01 00:00:00+00:00',
          tags: ['x'],
        },
      ],
      ids: ['1', '9007199254740993'],
      zips: ['01234', 'a/b%', 'null'],
    });
    if (!store) return;
    await mustRun(root, process.execPath, [BIN, 'withdraw', 'shops', '1'], env);
    const old = await start(root, python, ['-B', '-c', SCRIPT.replace('"published"', '"old"')], env).done;
    expect(old.stderr).toMatch(/Withdrawn: shops version 1 was withdrawn .* Use version 2/);
  },
);
