<?php

declare(strict_types=1);

namespace Cassandra;

/** A secondary index. */
interface Index
{
    /**
     * The name as the server stores it.
     *
     * @return string
     */
    public function name();

    /**
     * How it is stored. A storage-attached index is a custom one.
     *
     * @return 'keys'|'composites'|'custom'|'unknown'
     */
    public function kind();

    /**
     * What it indexes, such as `email` or `keys(tags)`.
     *
     * @return string
     */
    public function target();

    /**
     * One of the options.
     *
     * @param string $name
     * @return string|false
     */
    public function option($name);

    /**
     * The options, with `target` and `class_name`.
     *
     * @return array<string, string>
     */
    public function options();

    /**
     * The class of a custom index.
     *
     * @return string|false
     */
    public function className();

    /**
     * Whether its kind is `custom`.
     *
     * @return bool
     */
    public function isCustom();
}
