<?php

declare(strict_types=1);

namespace Cassandra;

/** The driver's Index. */
final class DefaultIndex implements Index
{
    /** @inheritDoc */
    public function name() {}

    /** @inheritDoc */
    public function kind() {}

    /** @inheritDoc */
    public function target() {}

    /** @inheritDoc */
    public function option($name) {}

    /** @inheritDoc */
    public function options() {}

    /** @inheritDoc */
    public function className() {}

    /** @inheritDoc */
    public function isCustom() {}
}
