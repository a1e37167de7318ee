<?php

declare(strict_types=1);

/** The way into the driver: `Cassandra::cluster()->build()->connect()`. */
final class Cassandra
{
    /** How many replicas must answer a request. */
    public const CONSISTENCY_ANY = 0;
    public const CONSISTENCY_ONE = 1;
    public const CONSISTENCY_TWO = 2;
    public const CONSISTENCY_THREE = 3;
    public const CONSISTENCY_QUORUM = 4;
    public const CONSISTENCY_ALL = 5;
    public const CONSISTENCY_LOCAL_QUORUM = 6;
    public const CONSISTENCY_EACH_QUORUM = 7;
    public const CONSISTENCY_SERIAL = 8;
    public const CONSISTENCY_LOCAL_SERIAL = 9;
    public const CONSISTENCY_LOCAL_ONE = 10;

    /** What is checked of a node's TLS certificate. */
    public const VERIFY_NONE = 0;
    public const VERIFY_PEER_CERT = 1;
    public const VERIFY_PEER_IDENTITY = 2;

    /** The kinds of batch. */
    public const BATCH_LOGGED = 0;
    public const BATCH_UNLOGGED = 1;
    public const BATCH_COUNTER = 2;

    /** No method takes these. The level is set by name, in `cassandra.log_level`. */
    public const LOG_DISABLED = 0;
    public const LOG_CRITICAL = 1;
    public const LOG_ERROR = 2;
    public const LOG_WARN = 3;
    public const LOG_INFO = 4;
    public const LOG_DEBUG = 5;
    public const LOG_TRACE = 6;

    /** Type names, for the containers' constructors. */
    public const TYPE_ASCII = 'ascii';
    public const TYPE_BIGINT = 'bigint';
    public const TYPE_BLOB = 'blob';
    public const TYPE_BOOLEAN = 'boolean';
    public const TYPE_COUNTER = 'counter';
    public const TYPE_DECIMAL = 'decimal';
    public const TYPE_DOUBLE = 'double';
    public const TYPE_FLOAT = 'float';
    public const TYPE_INT = 'int';
    public const TYPE_TIMESTAMP = 'timestamp';
    public const TYPE_UUID = 'uuid';
    public const TYPE_TEXT = 'text';
    public const TYPE_VARINT = 'varint';
    public const TYPE_TIMEUUID = 'timeuuid';
    public const TYPE_INET = 'inet';
    public const TYPE_SMALLINT = 'smallint';
    public const TYPE_TINYINT = 'tinyint';
    public const TYPE_VARCHAR = 'varchar';

    /** The extension's version. */
    public const VERSION = '1.4.0';

    /** No C++ driver is used. This is the version whose behaviour programs can count on. */
    public const CPP_DRIVER_VERSION = '2.17.1';

    /**
     * A builder with the default settings.
     *
     * @return Cassandra\Cluster\Builder
     */
    public static function cluster() {}

    /**
     * The argument that leaves its cell as it is, where null would delete it.
     *
     * @return Cassandra\UnsetValue
     */
    public static function unset() {}

    /**
     * A builder of TLS settings. By default a node's certificate must lead to one of the system's roots and name the
     * node.
     *
     * @return Cassandra\SSLOptions\Builder
     */
    public static function ssl() {}
}
