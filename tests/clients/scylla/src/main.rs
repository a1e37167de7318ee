use std::collections::{BTreeMap, BTreeSet};
use std::error::Error;

use futures::TryStreamExt;
use scylla::client::Compression;
use scylla::client::session::Session;
use scylla::client::session_builder::SessionBuilder;
use scylla::errors::{DbError, ExecutionError, RequestAttemptError};
use scylla::statement::batch::Batch;
use scylla::value::MaybeUnset;
use scylla::{DeserializeValue, SerializeValue};

type Result = std::result::Result<(), Box<dyn Error>>;

const SCHEMA: [&str; 5] = [
    "DROP KEYSPACE IF EXISTS rust",
    "CREATE KEYSPACE rust WITH replication = {'class': 'NetworkTopologyStrategy', 'datacenter1': 1}",
    "CREATE TYPE rust.point (x int, label text)",
    "CREATE TABLE rust.things (k text PRIMARY KEY, p frozen<point>, s set<int>, m map<text, bigint>, v vector<float, 2>)",
    "CREATE TABLE rust.series (a int, b text, c int, v int, PRIMARY KEY ((a, b), c))",
];

#[derive(Debug, PartialEq, SerializeValue, DeserializeValue)]
struct Point {
    x: i32,
    label: Option<String>,
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result {
    let server = std::env::var("CASSANDRA_TEST_HOST")?;
    for compression in [None, Some(Compression::Lz4), Some(Compression::Snappy)] {
        let session = SessionBuilder::new().known_node(&server).compression(compression).build().await?;
        for statement in SCHEMA {
            session.query_unpaged(statement, ()).await?;
        }
        session.use_keyspace("rust", false).await?;
        values_come_back(&session).await?;
        a_batch_is_read_in_pages(&session).await?;
        tokens_and_schema_agree(&session).await?;
        a_refusal_has_its_kind(&session).await;
        session.query_unpaged("DROP KEYSPACE rust", ()).await?;
        println!("scylla with compression {compression:?}: ok");
    }
    Ok(())
}

async fn values_come_back(session: &Session) -> Result {
    let point = Point { x: -1, label: None };
    let written = (point, BTreeSet::from([2, -2]), BTreeMap::from([("é".to_owned(), i64::MIN)]), vec![0.5_f32, 2.0]);
    let insert = session.prepare("INSERT INTO things (k, p, s, m, v) VALUES ('k', ?, ?, ?, ?)").await?;
    session.execute_unpaged(&insert, &written).await?;
    session.query_unpaged("UPDATE things SET p = ? WHERE k = 'k'", (MaybeUnset::<Point>::Unset,)).await?;
    let rows = session.query_unpaged("SELECT p, s, m, v FROM things", ()).await?.into_rows_result()?;
    assert_eq!(written, rows.single_row()?);
    Ok(())
}

async fn a_batch_is_read_in_pages(session: &Session) -> Result {
    let insert = session.prepare("INSERT INTO series (a, b, c, v) VALUES (1, 'é', ?, ?)").await?;
    let written: Vec<(i32, i32)> = (0..100).map(|number| (number, -number)).collect();
    let mut batch = Batch::default();
    written.iter().for_each(|_| batch.append_statement(insert.clone()));
    session.batch(&batch, &written).await?;

    let mut select = session.prepare("SELECT c, v FROM series WHERE a = ? AND b = ?").await?;
    select.set_page_size(7);
    select.set_use_cached_result_metadata(true);
    let rows = session.execute_iter(select, (1, "é")).await?.rows_stream::<(i32, i32)>()?;
    assert_eq!(rows.try_collect::<Vec<_>>().await?, written);
    Ok(())
}

async fn tokens_and_schema_agree(session: &Session) -> Result {
    let select = session.prepare("SELECT token(a, b) FROM series WHERE b = ? AND a = ? LIMIT 1").await?;
    let (token,) = session.execute_unpaged(&select, ("é", 1)).await?.into_rows_result()?.single_row::<(i64,)>()?;
    assert_eq!(select.calculate_token(&("é", 1))?.map(|token| token.value()), Some(token));

    session.refresh_metadata().await?;
    let cluster = session.get_cluster_state();
    let keyspace = cluster.get_keyspace("rust").ok_or("the keyspace is not in the metadata")?;
    assert_eq!(keyspace.tables["series"].partition_key, ["a", "b"]);
    assert_eq!(keyspace.user_defined_types["point"].field_types.len(), 2);
    assert_eq!(cluster.get_endpoints("rust", "series", &(1, "é"))?.len(), 1);
    Ok(())
}

async fn a_refusal_has_its_kind(session: &Session) {
    let error = session.query_unpaged("SELECT * FROM series WHERE v = 1", ()).await.unwrap_err();
    let is_invalid =
        matches!(error, ExecutionError::LastAttemptError(RequestAttemptError::DbError(DbError::Invalid, _)));
    assert!(is_invalid, "{error}");
}
