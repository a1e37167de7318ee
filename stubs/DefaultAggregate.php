<?php

declare(strict_types=1);

namespace Cassandra;

/** The driver's Aggregate. */
final class DefaultAggregate implements Aggregate
{
    /** @inheritDoc */
    public function name() {}

    /** @inheritDoc */
    public function simpleName() {}

    /** @inheritDoc */
    public function signature() {}

    /** @inheritDoc */
    public function returnType() {}

    /** @inheritDoc */
    public function argumentTypes() {}

    /** @inheritDoc */
    public function stateFunction() {}

    /** @inheritDoc */
    public function finalFunction() {}

    /** @inheritDoc */
    public function initialCondition() {}

    /** @inheritDoc */
    public function stateType() {}
}
