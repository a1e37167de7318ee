<?php

declare(strict_types=1);

namespace Cassandra;

/** The driver's Keyspace. */
final class DefaultKeyspace implements Keyspace
{
    /** @inheritDoc */
    public function name() {}

    /** @inheritDoc */
    public function replicationClassName() {}

    /** @inheritDoc */
    public function replicationOptions() {}

    /** @inheritDoc */
    public function hasDurableWrites() {}

    /** @inheritDoc */
    public function table($name) {}

    /** @inheritDoc */
    public function tables() {}

    /** @inheritDoc */
    public function materializedView($name) {}

    /** @inheritDoc */
    public function materializedViews() {}

    /** @inheritDoc */
    public function userType($name) {}

    /** @inheritDoc */
    public function userTypes() {}

    /** @inheritDoc */
    public function function($name, ...$params) {}

    /** @inheritDoc */
    public function functions() {}

    /** @inheritDoc */
    public function aggregate($name, ...$params) {}

    /** @inheritDoc */
    public function aggregates() {}
}
