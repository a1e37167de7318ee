<?php

declare(strict_types=1);

namespace Cassandra;

/** The driver's Table. */
final class DefaultTable implements Table
{
    /** @inheritDoc */
    public function name() {}

    /** @inheritDoc */
    public function option($name) {}

    /** @inheritDoc */
    public function options() {}

    /** @inheritDoc */
    public function bloomFilterFPChance() {}

    /** @inheritDoc */
    public function caching() {}

    /** @inheritDoc */
    public function comment() {}

    /** @inheritDoc */
    public function compressionParameters() {}

    /** @inheritDoc */
    public function defaultTTL() {}

    /** @inheritDoc */
    public function gcGraceSeconds() {}

    /** @inheritDoc */
    public function indexInterval() {}

    /** @inheritDoc */
    public function localReadRepairChance() {}

    /** @inheritDoc */
    public function maxIndexInterval() {}

    /** @inheritDoc */
    public function memtableFlushPeriodMs() {}

    /** @inheritDoc */
    public function minIndexInterval() {}

    /** @inheritDoc */
    public function populateIOCacheOnFlush() {}

    /** @inheritDoc */
    public function readRepairChance() {}

    /** @inheritDoc */
    public function replicateOnWrite() {}

    /** @inheritDoc */
    public function speculativeRetry() {}

    /** @inheritDoc */
    public function compactionStrategyClassName() {}

    /** @inheritDoc */
    public function compactionStrategyOptions() {}

    /** @inheritDoc */
    public function column($name) {}

    /** @inheritDoc */
    public function columns() {}

    /** @inheritDoc */
    public function partitionKey() {}

    /** @inheritDoc */
    public function primaryKey() {}

    /** @inheritDoc */
    public function clusteringKey() {}

    /** @inheritDoc */
    public function clusteringOrder() {}

    /**
     * The index with exactly this name.
     *
     * @param string $name
     * @return Index|false
     */
    public function index($name) {}

    /**
     * The indexes, by name.
     *
     * @return array<string, Index>
     */
    public function indexes() {}

    /**
     * The view of this table with exactly this name.
     *
     * @param string $name
     * @return MaterializedView|false
     */
    public function materializedView($name) {}

    /**
     * The views of this table, by name.
     *
     * @return array<string, MaterializedView>
     */
    public function materializedViews() {}
}
