import { advise } from '@cadastre/advisor/advise';
import { repartition } from '@cadastre/catalog/repartition/repartition';
import { build } from '@cadastre/catalog/scan/update';
import { cadastre, writeFiles } from '@cadastre/testing';
import { TestLake } from '@cadastre/testing/lake';
import { expect, test } from 'vitest';
import { defineProduct, z } from './define.ts';
import { publish } from './publish.ts';

const rows = Array.from({ length: 360 }, (_, i) => ({
  email: `${i % 40}@example.org`,
  day: `2024-0${1 + (i % 3)}-1${i % 8}`,
  n: i,
}));
const schema = z.object({ email: z.string().meta({ is_pii: true }), day: z.iso.date(), n: z.int() });
const questions = {
  own: { select: ['n'], forEach: 'email', where: { day: { min: '2024-02-01', max: '2024-02-29' } } },
};

test('a product follows the advice for its declared questions by changing the line that repartition prints', async () => {
  const lake = new TestLake();
  const { root } = lake.workspace;
  await writeFiles(root, { 'cadastre.yaml': '' });
  const release = async (more) => {
    await publish(defineProduct({ name: 'visits', owner: 'web', schema, rows, ...more }), root);
    await build(lake.workspace);
    return (await cadastre(root, 'list')).stdout;
  };
  expect(await release({})).toContain('none (unmeasured)');
  expect(await release({ questions })).not.toContain('unmeasured');

  // The plain column would be cheaper, but it is personal data.
  const { stores } = await advise('visits', { model: 'simple', constant: 20 }, lake.workspace.root);
  const { product } = await repartition(lake.workspace, 'visits', stores[0].key);
  expect(product.line).toBe("partitionKey: ['month(day)', 'bucket16(email)'],");
  await release({ questions, ...new Function(`return { ${product.line} }`)() });

  const sql = "SELECT n FROM visits WHERE email = '7@example.org' AND day BETWEEN '2024-02-01' AND '2024-02-29'";
  expect((await cadastre(root, 'sql', sql, '--explain', '--json')).json).toMatchObject({ files: 1, cells: 3 });
  expect((await lake.rows(sql)).flat()).toEqual([7, 127, 247]);
  expect(await lake.drift()).toMatchObject({ stale: [], unchecked: [] });
  const quoting = { own: { select: ['n'], where: { email: '7@example.org' } } };
  await expect(release({ questions: quoting })).rejects.toThrow("Write forEach: 'email'");
  await expect(release({ partitionKey: ['month(n)'] })).rejects.toThrow('needs a date or a timestamp');
  await expect(repartition(lake.workspace, 'visits', ['email'])).rejects.toThrow('personal data');
});
