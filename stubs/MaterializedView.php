<?php

declare(strict_types=1);

namespace Cassandra;

/** A materialized view in a snapshot of the schema. */
abstract class MaterializedView implements Table
{
    /**
     * The table that this is a view of.
     *
     * @return DefaultTable|null
     */
    abstract public function baseTable();
}
