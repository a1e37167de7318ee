<?php

declare(strict_types=1);

namespace Cassandra\Exception;

/** The keyspace or table to create exists. */
class AlreadyExistsException extends ConfigurationException {}
