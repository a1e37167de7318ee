<?php

declare(strict_types=1);

namespace Cassandra;

/** A column of a table or view. */
interface Column
{
    /**
     * The name as the server stores it.
     *
     * @return string
     */
    public function name();

    /**
     * The type, without `frozen`.
     *
     * @return Type
     */
    public function type();

    /**
     * Whether it is a clustering column in descending order.
     *
     * @return bool
     */
    public function isReversed();

    /**
     * Whether all rows of a partition share its value.
     *
     * @return bool
     */
    public function isStatic();

    /**
     * Whether its type is frozen.
     *
     * @return bool
     */
    public function isFrozen();

    /**
     * Always null.
     *
     * @deprecated Use DefaultTable::indexes().
     * @return null
     */
    public function indexName();

    /**
     * Always null.
     *
     * @deprecated Use DefaultTable::indexes().
     * @return null
     */
    public function indexOptions();
}
