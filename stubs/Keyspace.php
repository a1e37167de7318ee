<?php

declare(strict_types=1);

namespace Cassandra;

/** A keyspace in a snapshot of the schema. */
interface Keyspace
{
    /**
     * The name as the server stores it.
     *
     * @return string
     */
    public function name();

    /**
     * The replication strategy's class. A virtual keyspace has none.
     *
     * @return string|null
     */
    public function replicationClassName();

    /**
     * The replication strategy's options, without its class.
     *
     * @return Map<string, string>
     */
    public function replicationOptions();

    /**
     * Whether writes go through the commit log.
     *
     * @return bool
     */
    public function hasDurableWrites();

    /**
     * The table with exactly this name.
     *
     * @param string $name
     * @return DefaultTable|false
     */
    public function table($name);

    /**
     * The tables, by name.
     *
     * @return array<string, DefaultTable>
     */
    public function tables();

    /**
     * The view with exactly this name.
     *
     * @param string $name
     * @return MaterializedView|false
     */
    public function materializedView($name);

    /**
     * The views, by name.
     *
     * @return array<string, MaterializedView>
     */
    public function materializedViews();

    /**
     * The user type with exactly this name.
     *
     * @param string $name
     * @return Type\UserType|null
     */
    public function userType($name);

    /**
     * The user types, by name.
     *
     * @return array<string, Type\UserType>
     */
    public function userTypes();

    /**
     * The function with this name and these argument types.
     *
     * @param string $name
     * @param string|Type ...$params the argument types, as CQL or as objects
     * @return Function_|false
     */
    public function function($name, ...$params);

    /**
     * The functions, by signature.
     *
     * @return array<string, Function_>
     */
    public function functions();

    /**
     * The aggregate with this name and these argument types.
     *
     * @param string $name
     * @param string|Type ...$params the argument types, as CQL or as objects
     * @return Aggregate|false
     */
    public function aggregate($name, ...$params);

    /**
     * The aggregates, by signature.
     *
     * @return array<string, Aggregate>
     */
    public function aggregates();
}
