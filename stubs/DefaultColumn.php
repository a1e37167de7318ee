<?php

declare(strict_types=1);

namespace Cassandra;

/** The driver's Column. */
final class DefaultColumn implements Column
{
    /** @inheritDoc */
    public function name() {}

    /** @inheritDoc */
    public function type() {}

    /** @inheritDoc */
    public function isReversed() {}

    /** @inheritDoc */
    public function isStatic() {}

    /** @inheritDoc */
    public function isFrozen() {}

    /** @inheritDoc */
    public function indexName() {}

    /** @inheritDoc */
    public function indexOptions() {}
}
