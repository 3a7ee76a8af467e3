# The example network's rows, stored three ways.
rows: { assets: [product_dogu, product_bati, product_kuzey, product_guney, product_merkez] }
fileConstant: 120
format: columnar
sweep: [60, 120, 240, 480]

labels: { dogu: east, bati: west, kuzey: north, guney: south, merkez: central }

arrangements:
  central: { key: [period] }
  fabric: { splitBy: region, key: [period] }
  mesh: { splitBy: region, assets: [product_dogu, product_bati, product_kuzey, product_guney, product_merkez] }

questions:
  local: { select: [subscriber, m3], where: { period: "2026-07" }, forEach: region }
  countrywide: { select: [subscriber, m3], where: { period: "2026-07" } }
  subscriber: { select: [subscriber, m3], where: { subscriber: A007 } }

mixes:
  A: { local: 1, countrywide: 1 }
  B: { local: 1, countrywide: 1, subscriber: 1 }

search:
  subject: consumption
  tasks:
    - where: { region: kuzey, period: "2026-03", type: commercial }
    - where: { region: guney, period: "2026-02" }
    - where: { region: bati, period: "2026-11", type: residential }
    - where: { region: merkez, period: "2026-02" }
    - where: { region: kuzey, period: "2026-05", type: residential }
  changes:
    - { asset: product_kuzey, repartition: [period, type] }
    - { asset: mart_guney, keep: { period: { min: "2026-07" } } }
    - { asset: mart_tariff, remove: true }
