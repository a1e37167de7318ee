<?php

declare(strict_types=1);

namespace Cassandra\Exception;

/** A keyspace's or table's options are not valid. */
class ConfigurationException extends ValidationException {}
