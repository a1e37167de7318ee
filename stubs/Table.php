<?php

declare(strict_types=1);

namespace Cassandra;

/** A table or materialized view in a snapshot of the schema. */
interface Table
{
    /**
     * The name as the server stores it.
     *
     * @return string
     */
    public function name();

    /**
     * One of the options, or false if the server has none of this name.
     *
     * @param string $name
     * @return mixed
     */
    public function option($name);

    /**
     * The row that describes it in the server's schema tables.
     *
     * @return array<string, mixed>
     */
    public function options();

    /**
     * The option `bloom_filter_fp_chance`, or false if the server has none.
     *
     * @return float|false
     */
    public function bloomFilterFPChance();

    /**
     * The option `caching`, or false if the server has none.
     *
     * @return Map<string, string>|false
     */
    public function caching();

    /**
     * The option `comment`, or false if the server has none.
     *
     * @return string|false
     */
    public function comment();

    /**
     * The option `compression`, or false if the server has none.
     *
     * @return Map<string, string>|false
     */
    public function compressionParameters();

    /**
     * The option `default_time_to_live`, or false if the server has none.
     *
     * @return int|false
     */
    public function defaultTTL();

    /**
     * The option `gc_grace_seconds`, or false if the server has none.
     *
     * @return int|false
     */
    public function gcGraceSeconds();

    /**
     * The option `index_interval`, or false if the server has none.
     *
     * @return int|false
     */
    public function indexInterval();

    /**
     * The option `dclocal_read_repair_chance`, or false if the server has none.
     *
     * @return float|false
     */
    public function localReadRepairChance();

    /**
     * The option `max_index_interval`, or false if the server has none.
     *
     * @return int|false
     */
    public function maxIndexInterval();

    /**
     * The option `memtable_flush_period_in_ms`, or false if the server has none.
     *
     * @return int|false
     */
    public function memtableFlushPeriodMs();

    /**
     * The option `min_index_interval`, or false if the server has none.
     *
     * @return int|false
     */
    public function minIndexInterval();

    /**
     * The option `populate_io_cache_on_flush`, or false if the server has none.
     *
     * @return bool
     */
    public function populateIOCacheOnFlush();

    /**
     * The option `read_repair_chance`, or false if the server has none.
     *
     * @return float|false
     */
    public function readRepairChance();

    /**
     * The option `replicate_on_write`, or false if the server has none.
     *
     * @return bool
     */
    public function replicateOnWrite();

    /**
     * The option `speculative_retry`, or false if the server has none.
     *
     * @return string|false
     */
    public function speculativeRetry();

    /**
     * The `class` of the option `compaction`.
     *
     * @return string|false
     */
    public function compactionStrategyClassName();

    /**
     * The option `compaction`, without its class.
     *
     * @return Map<string, string>|false
     */
    public function compactionStrategyOptions();

    /**
     * The column with exactly this name.
     *
     * @param string $name
     * @return Column|false
     */
    public function column($name);

    /**
     * The partition key, the clustering key, then the other columns by name.
     *
     * @return array<string, Column>
     */
    public function columns();

    /**
     * The columns of the partition key, in order.
     *
     * @return list<Column>
     */
    public function partitionKey();

    /**
     * The partition key, then the clustering key.
     *
     * @return list<Column>
     */
    public function primaryKey();

    /**
     * The clustering columns, in order.
     *
     * @return list<Column>
     */
    public function clusteringKey();

    /**
     * The direction of each clustering column.
     *
     * @return list<'asc'|'desc'>
     */
    public function clusteringOrder();
}
