<?php

declare(strict_types=1);

namespace Cassandra;

/** The driver's Function. */
final class DefaultFunction implements Function_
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
    public function arguments() {}

    /** @inheritDoc */
    public function language() {}

    /** @inheritDoc */
    public function body() {}

    /** @inheritDoc */
    public function isCalledOnNullInput() {}
}
